/* Reads the stimuli of one trace and has them played. */
#ifndef KIT_TRACE_H
#define KIT_TRACE_H

/* Ends the process. */
_Noreturn void trace_run(void);

#endif
