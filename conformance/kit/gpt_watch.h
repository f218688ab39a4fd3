/* Logs the monitor's steps during an `el3_call`, and finds its GPT writes by comparison. */
#ifndef KIT_GPT_WATCH_H
#define KIT_GPT_WATCH_H

/* Takes the first shadow copy, after boot. */
void gpt_watch_start(void);

void gpt_watch_begin_call(void);
void gpt_watch_end_call(void);

#endif
