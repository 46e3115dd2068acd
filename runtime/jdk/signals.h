// Signals that Java code handles, and the thread dump on SIGQUIT.
#pragma once

// Installs the handler for SIGQUIT, and for each signal that Java code had taken when the image was built.
// Binding the main thread does this.
void signals_install(void);
