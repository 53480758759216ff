#include "records.h"

enum { BGP4MP_ENTRY = 2 };

record_decoder *ss_record_decoder_new(ss_mrt_visitor *visit, void *context, bool with_sent,
                                      GError **error) {
    record_decoder *decoder = g_new0(record_decoder, 1);
    decoder->visit = visit;
    decoder->context = context;
    decoder->with_sent = with_sent;
    decoder->error = error;
    decoder->peers = g_array_new(FALSE, FALSE, sizeof(mrt_peer));
    decoder->event.details = &decoder->details;
    return decoder;
}

void ss_record_decoder_free(record_decoder *decoder) {
    g_array_unref(decoder->peers);
    g_free(decoder);
}

bool ss_take_session(cursor *from, size_t as_size, mrt_peer ends[2]) {
    ends[0].as = take_number(from, as_size);
    ends[1].as = take_number(from, as_size);
    take_bytes(from, 2); // the interface
    uint32_t afi = take_number(from, 2);
    ends[0].address = take_address(from, afi == AFI_IPV6);
    ends[1].address = take_address(from, afi == AFI_IPV6);
    return !from->overrun && (afi == AFI_IPV4 || afi == AFI_IPV6);
}

static const char *decode(record_decoder *decoder, const mrt_record *record) {
    cursor body = record->body;
    uint32_t microseconds = record->type == BGP4MP_ET ? take_number(&body, 4) : 0;
    decoder->event.time += microseconds / G_USEC_PER_SEC;
    decoder->details.microseconds = microseconds % G_USEC_PER_SEC;
    switch (record->type) {
    case BGP:
    case BGP4PLUS:
    case BGP4PLUS_01:
        return ss_decode_old_bgp(decoder, record->subtype, record->type != BGP, body);
    case TABLE_DUMP:
        return ss_decode_table_dump(decoder, record->subtype, body);
    case TABLE_DUMP_V2:
        return ss_decode_table_dump_v2(decoder, record->subtype, body);
    case BGP4MP:
    case BGP4MP_ET:
        return record->subtype == BGP4MP_ENTRY ? ss_decode_table_entry(decoder, body)
                                               : ss_decode_bgp4mp(decoder, record->subtype, body);
    default:
        return NULL;
    }
}

void ss_record_decode(record_decoder *decoder, const mrt_record *record) {
    decoder->event = (ss_mrt_event){.time = record->time, .details = &decoder->details};
    decoder->details.type = record->type;
    decoder->details.has_path_id = decoder->details.is_sent = false;
    decoder->damage = decode(decoder, record);
}
