/* Commands that pass data through a buffer in the Realm's protected memory. */
#include <string.h>

#include "rmm/abort.h"
#include "rmm/realm.h"
#include "rmm/rsi.h"

/* addr_align, addr_bound */
static bool is_protected_buffer(const struct rec *rec, uint64_t ipa, uint64_t alignment)
{
    return ipa % alignment == 0 && rtt_is_protected(&rec->tree, ipa);
}

/* An address without RAM is the Realm's own mistake. If a page is only absent, the Host must hear. */
struct buffer open_buffer(struct rec *rec, uint64_t ipa, uint64_t *exit)
{
    struct rtt_cursor leaf = rtt_walk(&rec->tree, ipa, RTT_PAGE_LEVEL);
    struct rtt_entry entry = rtt_read(&leaf);
    if (entry.hipas == HIPAS_ASSIGNED && entry.ripas == RIPAS_RAM) {
        uint64_t pa = entry.pa + (ipa - leaf.ipa);
        uint64_t *page = platform_map(PAS_REALM, pa - pa % GRANULE_SIZE);
        return (struct buffer){.words = &page[pa % GRANULE_SIZE / 8], .table = leaf.table};
    }

    granule_unlock(leaf.table);
    if (entry.ripas == RIPAS_EMPTY || entry.ripas == RIPAS_DEV)
        return (struct buffer){.next = answer(rec, RSI_ERROR_INPUT, 0, 0)};
    return (struct buffer){.next = abort_report_absent_page(ipa, leaf.level, exit)};
}

void close_buffer(struct buffer buffer)
{
    granule_unlock(buffer.table);
}

enum destination rsi_realm_config(struct rec *rec, uint64_t *exit)
{
    uint64_t ipa = rec->context.x[1];
    if (!is_protected_buffer(rec, ipa, GRANULE_SIZE))
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    struct buffer config = open_buffer(rec, ipa, exit);
    if (!config.words)
        return config.next;

    /* These fields never change, so they need no RD lock. */
    const struct realm *realm = realm_of(rec->rd);
    memset(config.words, 0, GRANULE_SIZE);
    config.words[CONFIG_IPA_WIDTH] = realm->tree.ipa_bits;
    config.words[CONFIG_HASH] = realm->measurements.algorithm;
    memcpy(&config.words[CONFIG_PERSONALIZATION], realm->personalization,
           sizeof realm->personalization);
    close_buffer(config);
    return answer(rec, RSI_SUCCESS, 0, 0);
}

enum destination rsi_token_init(struct rec *rec)
{
    const struct realm *realm = realm_lock(rec->rd);
    token_make(&rec->token, &rec->context.x[1], realm);
    granule_unlock(rec->rd);
    return answer(rec, RSI_SUCCESS, rec->token.size, 0);
}

enum destination rsi_token_continue(struct rec *rec, uint64_t *exit)
{
    const uint64_t *x = rec->context.x;
    uint64_t ipa = x[1], offset = x[2], size = x[3];
    if (!is_protected_buffer(rec, ipa, GRANULE_SIZE))
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    /* offset_bound, size_overflow, size_bound */
    if (offset >= GRANULE_SIZE || size > GRANULE_SIZE - offset)
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    uint64_t left = rec->token.size - rec->token.given;
    if (left == 0)
        return answer(rec, RSI_ERROR_STATE, 0, 0);
    struct buffer page = open_buffer(rec, ipa, exit);
    if (!page.words)
        return page.next;

    uint64_t written = size < left ? size : left;
    memcpy((char *)page.words + offset, &rec->token.bytes[rec->token.given], written);
    close_buffer(page);
    rec->token.given += written;
    return answer(rec, written < left ? RSI_INCOMPLETE : RSI_SUCCESS, written, 0);
}

enum destination rsi_host_call(struct rec *rec, uint64_t *exit)
{
    uint64_t ipa = rec->context.x[1];
    if (!is_protected_buffer(rec, ipa, HOST_CALL_WORDS * sizeof(uint64_t)))
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    struct buffer block = open_buffer(rec, ipa, exit);
    if (!block.words)
        return block.next;

    /* The Host sees the block, and none of the Realm's registers. */
    exit[EXIT_REASON] = EXIT_HOST_CALL;
    exit[EXIT_IMM] = (uint16_t)block.words[HOST_CALL_IMM];
    memcpy(&exit[EXIT_GPRS], &block.words[HOST_CALL_GPRS], GENERAL_REGISTERS * sizeof *exit);
    close_buffer(block);
    rec->host_call = (struct host_call){.pending = true, .ipa = ipa};
    return TO_HOST;
}

enum destination rsi_complete_host_call(struct rec *rec, const uint64_t *entry, uint64_t *exit)
{
    if (!rec->host_call.pending)
        return TO_REALM;

    /* The page may have gone since the exit. While it is absent, the call stays pending. */
    struct buffer reply = open_buffer(rec, rec->host_call.ipa, exit);
    rec->host_call.pending = !reply.words && reply.next == TO_HOST;
    if (!reply.words)
        return reply.next;

    memcpy(&reply.words[HOST_CALL_GPRS], &entry[ENTRY_GPRS], GENERAL_REGISTERS * sizeof *entry);
    close_buffer(reply);
    return answer(rec, RSI_SUCCESS, 0, 0);
}
