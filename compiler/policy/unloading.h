// Class unloading: which loaders the compiler still needs, and forgetting those that have died.
#pragma once

// Sets the hooks.
void unloading_start(void);
