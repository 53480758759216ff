#include "smartscan/scan/journal.h"
#include "support.h"

typedef struct {
    ss_transport transport;
    unsigned parts, patient_parts;
} counter;

static void count_part(ss_transport *transport, ss_round *part) {
    counter *self = (counter *)transport;
    self->parts++;
    self->patient_parts += part->patient;
}

static void close_nothing(ss_transport *transport G_GNUC_UNUSED) {
}

// Or a kill could leave a slow responder of the control sample on record as closed.
TEST(every_part_of_a_patient_round_waits_out_the_cooldown) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/22", "80");
    g_autoptr(ss_round) round = ss_round_new();
    round->patient = true;
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_round_add(round, block, 0, SS_MASK_FULL);
    }
    g_autoptr(ss_ranges) withheld = ss_ranges_new();
    ss_ranges_add(withheld, ss_range_of_prefix(space->prefixes[3] << 8, 24));
    ss_journal *journal = ss_journal_open(scratch_path("journal"), space, NULL);
    counter wire = {.transport = {.submit = count_part, .close = close_nothing}};
    ss_transport *recorder =
        ss_journal_transport(journal, &wire.transport, withheld, SS_BLOCK_SIZE);
    recorder->submit(recorder, round);
    assert_int_equal(wire.parts, 3);
    assert_int_equal(wire.patient_parts, 3);
    recorder->close(recorder);
    ss_journal_free(journal);
}

RUN_TESTS(T(every_part_of_a_patient_round_waits_out_the_cooldown))
