// Binary features from the structure of JSON documents: that a field exists, and each word, number
// or truth value that it holds. Files are read twice: to count features, then to apply the common
// ones.
#include "evaluation.h"

#include "smartscan/base/address.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/random.h"
#include "smartscan/base/result_file.h"

#include <string.h>

static const double SPARSITY_FLOOR = 0.0005;
// Features are counted on about this many hosts.
static const double COUNTED_HOSTS = 30000;
enum { LONGEST_TEXT = 4096 };

typedef struct {
    uint64_t hash; // first, so that a feature is its own key
    uint32_t port;
    uint32_t hosts, last_host;
    uint32_t index; // from 1, once it is in use
} feature;

typedef struct {
    const ss_sampling *sampling;
    ss_banners *banners;
    GHashTable *features;
    bool counting;
    double counted_share;
    uint32_t least_hosts;
    uint32_t file_port; // a number, or SS_NONE
    uint64_t documents;
    uint32_t address, port; // of the section being read
} reader;

static GArray *set_of(reader *self) {
    ss_banners *banners = self->banners;
    guint index =
        GPOINTER_TO_UINT(g_hash_table_lookup(banners->by_address, GUINT_TO_POINTER(self->address)));
    if (!index) {
        index = banners->sets->len;
        g_ptr_array_add(banners->sets, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
        g_hash_table_insert(banners->by_address, GUINT_TO_POINTER(self->address),
                            GUINT_TO_POINTER(index));
    }
    return banners->sets->pdata[index];
}

static void note(reader *self, uint64_t hash) {
    feature *entry = g_hash_table_lookup(self->features, &hash);
    if (self->counting && !entry) {
        entry = g_memdup2(&(feature){hash, self->port, .last_host = ~self->address}, sizeof *entry);
        g_hash_table_add(self->features, entry);
    }
    if (self->counting) {
        entry->hosts += entry->last_host != self->address;
        entry->last_host = self->address;
    } else if (entry && entry->hosts >= self->least_hosts) {
        if (!entry->index) {
            entry->index = g_array_append_val(self->banners->ports, entry->port)->len;
        }
        uint32_t number = entry->index - 1;
        g_array_append_val(set_of(self), number);
    }
}

static void walk(reader *self, json_object *value, uint64_t path) {
    note(self, path);
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach(value, key, member) {
            // The time of a scan is no property of the host.
            if (!strstr(key, "timestamp") && !g_str_has_suffix(key, "_at")) {
                walk(self, member, ss_derive_key(path, key));
            }
        }
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++) {
            walk(self, json_object_array_get_idx(value, i), path);
        }
    } else if (value) {
        const char *text = json_object_get_string(value);
        g_autofree char *lower = g_ascii_strdown(text, (gssize)strnlen(text, LONGEST_TEXT));
        char *rest = g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS ".", ' ');
        for (const char *word; (word = strtok_r(NULL, " ", &rest));) {
            note(self, ss_derive_key(~path, word));
        }
    }
}

static void read_section(reader *self, uint32_t block, uint32_t number, json_object *section) {
    const ss_pairset *open = self->sampling->open;
    self->port = number < SS_PORT_LIMIT ? open->space->port_indexes[number] : SS_NONE;
    ss_mask responders =
        self->port == SS_NONE ? SS_MASK_EMPTY : ss_pairset_get(open, block, self->port);
    if (ss_mask_has(&responders, self->address & 255)) {
        self->documents++;
        walk(self, section, ss_mix(number));
    }
}

static uint32_t port_in(json_object *object, uint32_t otherwise) {
    json_object *port = ss_json_get(object, "/port", json_type_int);
    return port ? (uint32_t)json_object_get_int(port) : otherwise;
}

// ZGrab2 has a section for each module under "data"; Censys has "services", or keys such as "p80".
static bool read_sections(reader *self, uint32_t block, json_object *document, GError **error) {
    json_object *services = ss_json_get(document, "/services", json_type_array);
    for (size_t i = 0; services && i < json_object_array_length(services); i++) {
        json_object *service = json_object_array_get_idx(services, i);
        read_section(self, block, port_in(service, SS_NONE), service);
    }
    json_object *modules = ss_json_get(document, "/data", json_type_object);
    json_object_object_foreach(modules ? modules : document, key, section) {
        uint16_t number;
        if (modules) {
            uint32_t port = port_in(section, port_in(document, self->file_port));
            if (port == SS_NONE) {
                return ss_fail(error, "the document names no port; write the file as PORT=FILE");
            }
            read_section(self, block, port, section);
        } else if (ss_port_parse(key + (*key == 'p'), &number)) {
            read_section(self, block, number, section);
        }
    }
    return true;
}

static bool read_line(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    reader *self = context;
    if (!*g_strstrip(line)) {
        return true;
    }
    g_autoptr(json_object) document = ss_json_parse(line, strlen(line), error);
    if (!document) {
        return false;
    }
    const char *address = json_object_get_string(ss_json_get(document, "/ip", json_type_string));
    if (!address && !json_object_object_get(document, "domain")) {
        return ss_fail(error,
                       "the document has no \"ip\"; banners are ZGrab2's or Censys's JSON lines");
    }
    const ss_sampling *sampling = self->sampling;
    uint32_t block = address && ss_address_parse(address, &self->address)
                         ? ss_space_block(sampling->open->space, self->address)
                         : SS_NONE;
    ss_mask taken = ss_sample_block(sampling->key, self->address >> 8,
                                    self->counting ? self->counted_share : sampling->active_share);
    return block == SS_NONE || !ss_mask_has(&taken, self->address & 255) ||
           read_sections(self, block, document, error);
}

static bool read_files(reader *self, char **files, GArray *sources, GError **error) {
    const ss_space *space = self->sampling->open->space;
    self->documents = 0;
    for (; *files; files++) {
        const char *path = ss_results_path(*files);
        g_autofree char *named = g_strndup(*files, strcspn(*files, "="));
        uint16_t port = space->ports[0];
        if (path != *files && !ss_port_parse(named, &port)) {
            return ss_fail(error, "%s does not begin with a port from 0 to 65535", *files);
        }
        self->file_port = path != *files || space->port_count == 1 ? port : SS_NONE;
        if (!ss_read_lines(path, read_line, self,
                           sources ? ss_sources_add(sources, "banners", path) : NULL, error)) {
            return false;
        }
    }
    return self->documents ||
           ss_fail(error, "--banners: no document is about an open port in the results (the files "
                          "are read twice, so none may be a pipe)");
}

ss_banners *banners_load(char **files, const ss_sampling *sampling, GArray *sources,
                         GError **error) {
    ss_banners *banners = g_new(ss_banners, 1);
    *banners = (ss_banners){g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                            g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(banners->sets, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    g_autoptr(GHashTable) features =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    double hosts = 0;
    for (uint32_t port = 0; port < sampling->open->space->port_count; port++) {
        hosts = MAX(hosts, (double)sampling->open->counts[port]);
    }
    reader self = {sampling, banners, features, true,
                   .counted_share = MIN(sampling->active_share, COUNTED_HOSTS / hosts)};
    self.least_hosts = (uint32_t)MAX(2, SPARSITY_FLOOR * hosts * self.counted_share);
    bool ok = read_files(&self, files, sources, error);
    self.counting = false;
    if (!ok || !read_files(&self, files, NULL, error)) {
        g_clear_pointer(&banners, banners_free);
    }
    return banners;
}

void banners_free(ss_banners *banners) {
    g_array_unref(banners->ports);
    g_ptr_array_unref(banners->sets);
    g_hash_table_unref(banners->by_address);
    g_free(banners);
}
