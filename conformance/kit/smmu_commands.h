/* The SMMU's command queue. */
#ifndef KIT_SMMU_COMMANDS_H
#define KIT_SMMU_COMMANDS_H

/* Runs what the queue holds, if it is enabled and no error has stopped it. */
void commands_consume(void);

#endif
