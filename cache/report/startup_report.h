// --startup-report: where the time of a run went, printed on the standard error when the program exits.
#pragma once

// Call it first of all.
void startup_report_begin(void);
// Call it just before main, after everything else that sets hooks.before_exit.
void startup_report_enter_main(void);
