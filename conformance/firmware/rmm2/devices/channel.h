/*
 * How the RMM talks to a device, through the Host. One word each way stands in for the messages of
 * SPDM, IDE and TDISP, and the session that would keep the Host from forging them is assumed.
 */
#ifndef DEVICES_CHANNEL_H
#define DEVICES_CHANNEL_H

#include "platform.h"

enum channel_state { CHANNEL_IDLE, CHANNEL_PENDING, CHANNEL_ACTIVE, CHANNEL_ERROR };

enum message_kind {
    MESSAGE_NONE, /* The operation needs nothing of the device. */
    MESSAGE_PDEV,
    MESSAGE_LOCK,
    MESSAGE_START,
    MESSAGE_STOP,
    MESSAGE_REPORT,
    MESSAGE_MEASUREMENTS,
};

struct message {
    enum message_kind kind;
    uint64_t function;
    bool is_in_session;
    bool may_go_unanswered;
    bool must_wait; /* The device is in the middle of another transaction. */
};

/* What the Host passes to a COMMUNICATE. */
struct delivery {
    uint64_t data_pa, request_pa;
    uint8_t status;
    uint64_t response, response_size;
};

/* data_align, data_pas, req_align, req_pas, resp_align, resp_pas, rsp_len */
bool delivery_read(uint64_t data_pa, struct delivery *delivery);

/* Takes a channel that is not idle one step on. Unless that succeeds, the channel is unchanged. */
uint64_t channel_advance(enum channel_state *channel, struct message message,
                         const struct delivery *delivery);

#endif
