#include "rmm2/devices/channel.h"

#include "rmm/granule.h"
#include "rmm2/devices/interface.h"

enum { MESSAGE_ACCEPTED = 0x100, MESSAGE_FUNCTION_SHIFT = 16 };

bool delivery_read(uint64_t data_pa, struct delivery *delivery)
{
    uint64_t data[COMM_RESPONSE_SIZE + 1], ignored;
    if (!read_host_buffer(data_pa, data, sizeof data))
        return false;
    *delivery = (struct delivery){
        .data_pa = data_pa,
        .request_pa = data[COMM_REQUEST_PA],
        .status = (uint8_t)data[COMM_STATUS],
        .response_size = data[COMM_RESPONSE_SIZE],
    };
    return read_host_buffer(delivery->request_pa, &ignored, sizeof ignored) &&
           read_host_buffer(data[COMM_RESPONSE_PA], &delivery->response, sizeof delivery->response) &&
           delivery->response_size <= GRANULE_SIZE;
}

static uint64_t request_of(struct message message)
{
    return message.kind | message.function << MESSAGE_FUNCTION_SHIFT;
}

static enum channel_state next_state(enum channel_state state, struct message message,
                                     const struct delivery *delivery)
{
    if (state == CHANNEL_ERROR)
        return CHANNEL_ERROR;
    if (delivery->status >= COMM_STATUS_ERROR)
        return message.may_go_unanswered ? CHANNEL_IDLE : CHANNEL_ERROR;
    if (message.kind == MESSAGE_NONE)
        return CHANNEL_IDLE;
    /* A response that comes before its request belongs to an earlier transaction. */
    if (state == CHANNEL_PENDING || delivery->status == COMM_STATUS_NONE)
        return CHANNEL_ACTIVE;
    bool is_accepted = delivery->response_size == sizeof delivery->response &&
                       delivery->response == (request_of(message) | MESSAGE_ACCEPTED);
    return is_accepted ? CHANNEL_IDLE : CHANNEL_ERROR;
}

uint64_t channel_advance(enum channel_state *channel, struct message message,
                         const struct delivery *delivery)
{
    const enum channel_state next = next_state(*channel, message, delivery);
    uint64_t exit[COMM_EXIT_WORDS] = {0};
    if (next == CHANNEL_ERROR) {
        /* No flag at all would mean success, and this one asks the Host for nothing. */
        exit[COMM_EXIT_FLAGS] = COMM_FLAG_RESET_TIMER;
    } else if (next == CHANNEL_ACTIVE && *channel == CHANNEL_ACTIVE) {
        exit[COMM_EXIT_FLAGS] = COMM_FLAG_WAIT;
    } else if (next == CHANNEL_ACTIVE) {
        if (message.must_wait) /* busy */
            return RMI_BUSY;
        const uint64_t request = request_of(message);
        if (!platform_write(PAS_NS, delivery->request_pa, &request, sizeof request))
            return RMI_ERROR_INPUT;
        exit[COMM_EXIT_FLAGS] = COMM_FLAG_SEND;
        exit[COMM_EXIT_PROTOCOL] = message.is_in_session ? PROTOCOL_SECURE_SPDM : PROTOCOL_SPDM;
        exit[COMM_EXIT_REQUEST_SIZE] = sizeof request;
    }
    /* First, since the Secure world can take the page at any time, and the Host would never know. */
    if (!platform_write(PAS_NS, delivery->data_pa + COMM_EXIT_OFFSET, exit, sizeof exit))
        return RMI_ERROR_INPUT;
    *channel = next;
    return RMI_SUCCESS;
}
