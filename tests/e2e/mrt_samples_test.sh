#!/usr/bin/env bash
# bgp dump beside bgpdump, on files from routers and collectors.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
samples=$SHARED/data/bgp/mrt-samples
if [ ! -d "$samples" ]; then
    echo "skipped: no MRT samples in $samples"
    exit 77
fi

# The last file has messages that the collector clipped. FULL=1 adds the slowest samples.
for file in "$samples"/daemons/* "$samples"/collectors/* "$SHARED"/data/bgp/youtube-2008/updates.20080224.0455.bz2; do
    case $file in
    *firstMB* | *et-header*) [ -n "${FULL-}" ] || continue ;;
    esac
    status=0
    "$SMARTSCAN" bgp dump "$file" >ours || status=$?
    same "status for $file" "$(grep -c firstMB <<<"$file")" $status
    bgpdump -m "$file" >theirs 2>/dev/null
    case $file in
    # bgpdump reads their path identifiers as prefixes.
    */bird_bgp) same "$file" "172.17.0.0/24 172.17.1.0/24 172.17.2.0/24 192.168.16.0/24" "$(grep '|A|' ours | cut -d'|' -f6 | sort -u | xargs)" ;;
    */bird6_bgp) same "$file" 14 "$(grep -c '^BGP4MP_AP|.*|fd0[^|]*/64|' ours)" ;;
    # bgpdump reads an aggregator of 8 bytes as one of 6.
    */openbgpd_rib_table) sed 's/|0 253.232.192.168|$/|65000 192.168.0.15|/' theirs | cmp ours ;;
    # bgpdump skips its records. The router wrote the same table in another format.
    *table-mp) cmp <(cut -d'|' -f5- ours | sort) <("$SMARTSCAN" bgp dump "${file%-mp}" | cut -d'|' -f5- | sort) ;;
    *firstMB*) cmp ours <(head -n "$(wc -l <ours)" theirs) ;;
    *) cmp ours theirs ;;
    esac
done
