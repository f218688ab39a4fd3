------------------------------- MODULE NanoMemory -------------------------------
(* The Monitor's services: loading, zones, domains and mappings (3, 4.3 and 6.1). *)
EXTENDS NanoSwitch

\* @type: ($nano, Set(Str), Str, Str) => $nano;
WithGpis(m, pages, os, proc) ==
    LET \* @type: (Str -> Str, Str) => (Str -> Str);
        Changed(table, gpi) == IF gpi = "ns" THEN DropAll(table, pages) ELSE PutAll(table, pages, gpi)
    IN  [m EXCEPT !.os = Changed(@, os), !.proc = Changed(@, proc)]

\* The units that an invalidation after a change to a GPT does not reach.
Missed == (IF On("invalidate_on_delegation") THEN {} ELSE Cores) \union When(~On("invalidate_smmu"), Smmu)

\* @type: ($nano, Set(Str)) => $nano;
Scrubbed(m, pages) == [m EXCEPT !.memory = DropAll(@, pages)]

\* The Monitor checks the code that the OS has loaded, and fills in the other pages itself.
\* @type: ($nano, Str) => $reply;
Load(m, step) ==
    LET rest == [m EXCEPT !.loading = Tail(@)] IN
    CASE step = "LOAD_REVOKE" ->
            Always(Uninvalidated(m, WithGpis(rest, {p \in DOMAIN Delegated : On(Delegated[p])}, "none", "ns"),
                                 Cores \union {Smmu}))
      [] step = "LOAD_INVALIDATE" ->
            Always([rest EXCEPT !.staleGpis = Invalidate(@, [unit : (Cores \union {Smmu}) \ Missed, page : Locations])])
      [] step = "LOAD_VERIFY" ->
            Unless(m, When(On("verify_binary") /\ Forged(m, "code"), "measurement"),
                   Scrubbed(rest, DOMAIN Delegated \ {"code"}))

-------------------------------------------------------------------------------

\* @type: $claim => Set(Str);
PagesOf(claim) ==
    {page \in DOMAIN ZonePages \union When(claim.whole, "near") : GigabyteOf(page) = claim.gigabyte}

\* @type: $nano => Bool;
GptLockIsFree(m) == DOMAIN m.claims = {} \/ ~On("gpt_spinlock")

\* @type: ($nano, $move) => $reply;
CheckZone(m, c) ==
    LET claim == [zone |-> c.zone, gigabyte |-> c.gigabyte, whole |-> c.whole]
        inUse == \E page \in PagesOf(claim) : GpiIn(m, "os", page) # "ns" \/ \E a \in m.aliases : a.page = page
    IN  Unless(m, When(\E other \in Values(m.zones) \union Values(m.claims) : other.zone = c.zone, "zone_exists")
                  \union When(On("check_zone_overlap") /\ inUse, "overlap")
                  \union When(Repair("zone_fills_window") /\ ~c.whole, "smaller_than_window"),
               [m EXCEPT !.claims = Put(@, c.core, claim)])

\* @type: ($nano, Int) => $nano;
ZoneDelegated(m, core) ==
    LET claim == m.claims[core]
        closed == WithGpis(Scrubbed(m, PagesOf(claim)), PagesOf(claim),
                           IF On("hide_zones") THEN "none" ELSE "ns",
                           IF On("close_zones_in_proc_gpt") THEN "none" ELSE "ns")
    IN  Uninvalidated(m, [closed EXCEPT !.claims = Drop(@, core), !.zones = Put(@, claim.zone, claim)], Missed)

\* The Realm or the Secure world takes a page, and puts its secret there.
\* @type: ($nano, $move) => $reply;
DelegateElsewhere(m, c) ==
    LET moved == Transition(GpiIn(m, "os", c.page), "realm", "delegate")
        taken == WithGpis(m, {c.page}, moved.gpi, IF On("synchronise_proc_gpt") THEN moved.gpi ELSE "ns")
    IN  Unless(m, When(~moved.ok, "gran_gpt"), Uninvalidated(m, Stored(taken, c.page, SecretOf(OtherWorld)), Missed))

\* zone_mmap. A zone's domains get its pairs of indexes in turn (4.1).
\* @type: ($nano, $move) => $reply;
Allocate(m, c) ==
    LET used == {d.page : d \in {d \in Values(m.domains) : d.zone = c.zone /\ On("fresh_domain_indexes")}}
        \* @type: Str => Bool;
        IsFree(page) == ZonePages[page].gigabyte = m.zones[c.zone].gigabyte /\ page \notin used
        \* @type: Seq(Str);
        order == <<"1a", "1b", "1c", "2a">>
        free == SelectSeq(order, IsFree)
    IN  Unless(m, When(free = <<>>, "zone_full"),
               [m EXCEPT !.domains = Put(@, c.domain, [zone |-> c.zone, page |-> Head(free)]),
                         !.allocated = @ \union {c.domain},
                         !.promised = Put(@, c.domain, Zero)])

\* zone_munmap.
\* @type: ($nano, $move) => $reply;
FreeDomain(m, c) ==
    Unless(m, When(\E thread \in Values(m.threads) : thread.inside = c.domain, "in_use"),
           [Scrubbed(m, When(Repair("scrub_freed_domain"), m.domains[c.domain].page)) EXCEPT
               !.domains = Drop(@, c.domain), !.promised = Drop(@, c.domain), !.redirected = @ \ {c.domain}])

\* The OS ends the process, for good, and gets its zones back.
\* @type: $nano => $reply;
EndProcess(m) ==
    LET pages == UNION {PagesOf(zone) : zone \in Values(m.zones)}
        returned == WithGpis(IF Repair("scrub_on_exit") THEN Scrubbed(m, pages) ELSE m, pages, "ns", "ns")
    IN  Unless(m, When(\E core \in Cores : InUser(m, core), "running"),
               [returned EXCEPT !.loading = <<"ended">>, !.zones = Empty, !.domains = Empty, !.threads = Empty,
                                !.promised = Empty, !.redirected = {}])

-------------------------------------------------------------------------------

\* @type: $nano => Set(Str);
ProtectedPages(m) ==
    DOMAIN Delegated \union UNION {PagesOf(claim) : claim \in Values(m.zones) \union Values(m.claims)}

\* The OS asks for a page at a new address, with ordinary permissions.
\* @type: ($nano, $move) => $reply;
MapPage(m, c) ==
    Unless(m, When(On("new_pages_not_executable") /\ c.what = "executable", "executable")
              \union When(Repair("check_mapped_address") /\ c.page \in ProtectedPages(m), "protected"),
           [m EXCEPT !.aliases = @ \union {[page |-> c.page,
                                            pie |-> IF c.what = "executable" THEN ReadWriteExecute ELSE ReadWrite]}])

\* The OS asks for a domain's mapping to get ordinary indexes, or answers an mmap with its address.
\* @type: ($nano, $move) => $reply;
Remap(m, c) ==
    IF c.what = "indexes"
    THEN Unless(m, When(On("keep_secure_mappings"), "secure_mapping"),
                [m EXCEPT !.aliases = @ \union {[page |-> m.domains[c.domain].page, pie |-> ReadWrite]}])
    ELSE Unless(m, When(On("no_overlapping_mmap"), "overlap"), [m EXCEPT !.redirected = @ \union {c.domain}])
=============================================================================
