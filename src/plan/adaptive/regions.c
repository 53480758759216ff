#include "regions.h"

static uint32_t index_of(GHashTable *indexes, const void *value) {
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, value));
    if (value && !index) {
        index = g_hash_table_size(indexes) + 1;
        g_hash_table_insert(indexes, (void *)value, GUINT_TO_POINTER(index));
    }
    return index;
}

static uint32_t route_class_of(GHashTable *classes, GHashTable *lengths, uint32_t as,
                               const char *length) {
    enum { LENGTHS = 64 };
    return length ? index_of(classes, GUINT_TO_POINTER(as * LENGTHS + index_of(lengths, length)))
                  : 0;
}

static block_group *group_for(regions *map, uint32_t block) {
    const uint32_t *prefixes = map->space->prefixes;
    if (!block || prefixes[block] >> 8 != prefixes[block - 1] >> 8) {
        map->slash12_count += !block || prefixes[block] >> 12 != prefixes[block - 1] >> 12;
        block_group group = {block, 0, map->stretches->len, 0, map->slash12_count - 1};
        g_array_append_val(map->groups, group);
    }
    return &g_array_index(map->groups, block_group, map->groups->len - 1);
}

static void add_block(regions *map, uint32_t block, stretch owner) {
    block_group *group = group_for(map, block);
    uint8_t position = (uint8_t)regions_position(map, block);
    stretch *last = group->stretch_count
                        ? &g_array_index(map->stretches, stretch, map->stretches->len - 1)
                        : NULL;
    if (last && last->as == owner.as && last->country == owner.country &&
        last->route_class == owner.route_class && last->last + 1 == position) {
        last->last = position;
    } else {
        owner.first = owner.last = position;
        owner.group = map->groups->len - 1;
        g_array_append_val(map->stretches, owner);
        group->stretch_count++;
    }
    group->block_count++;
    map->stretch_of[block] = map->stretches->len - 1;
    if (owner.as >= map->as_blocks->len) {
        g_array_set_size(map->as_blocks, owner.as + 1);
    }
    g_array_index(map->as_blocks, uint32_t, owner.as)++;
}

// A block belongs where its first target does.
regions *regions_new(const ss_space *space, const ss_geo *geo) {
    regions *map = g_new(regions, 1);
    *map = (regions){.space = space,
                     .groups = g_array_new(FALSE, FALSE, sizeof(block_group)),
                     .stretches = g_array_new(FALSE, FALSE, sizeof(stretch)),
                     .stretch_of = g_new(uint32_t, space->block_count),
                     .as_blocks = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                     .has_as = geo->has_field[SS_AS_NUMBER]};
    g_autoptr(GHashTable) ases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) countries = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lengths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) classes = g_hash_table_new(NULL, NULL);
    uint32_t block = 0;
    for (guint i = 0; i < geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(geo, i);
        const ss_place *place = geo->places->pdata[segment->place];
        uint32_t last = ss_space_block(space, segment->range.last);
        if (block <= last) {
            stretch owner = {.as = index_of(ases, place->values[SS_AS_NUMBER]),
                             .country = index_of(countries, place->values[SS_COUNTRY])};
            owner.route_class =
                route_class_of(classes, lengths, owner.as, place->values[SS_PREFIX_LENGTH]);
            for (; block <= last; block++) {
                add_block(map, block, owner);
            }
        }
    }
    map->country_count = g_hash_table_size(countries) + 1;
    map->route_class_count = g_hash_table_size(classes) + 1;
    return map;
}

void regions_free(regions *map) {
    g_array_unref(map->groups);
    g_array_unref(map->stretches);
    g_array_unref(map->as_blocks);
    g_free(map->stretch_of);
    g_free(map);
}

void ledger_init(ledger *book, const regions *map) {
    *book = (ledger){.tried = g_malloc0(map->space->block_count),
                     .found = g_malloc0(map->space->block_count),
                     .by_as = g_new0(region_sum, map->as_blocks->len),
                     .by_country = g_new0(region_sum, map->country_count),
                     .by_route_class = g_new0(region_sum, map->route_class_count),
                     .by_slash12 = g_new0(region_sum, map->slash12_count)};
}

void ledger_clear(ledger *book) {
    g_free(book->tried);
    g_free(book->found);
    g_free(book->by_as);
    g_free(book->by_country);
    g_free(book->by_route_class);
    g_free(book->by_slash12);
}

void ledger_add(ledger *book, const regions *map, uint32_t block, unsigned tried, unsigned found) {
    tried = MIN(tried, 255U - book->tried[block]);
    found = MIN(found, 255U - book->found[block]);
    book->tried[block] += (uint8_t)tried;
    book->found[block] += (uint8_t)found;
    const stretch *place = regions_stretch(map, map->stretch_of[block]);
    region_sum *sums[] = {&book->by_as[place->as], &book->by_country[place->country],
                          &book->by_route_class[place->route_class],
                          &book->by_slash12[regions_group(map, place->group)->slash12],
                          &book->total};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
        sums[i]->tried += tried;
        sums[i]->found += found;
    }
}
