------------------------------- MODULE NanoAccess -------------------------------
(* Who can reach which page: stage 1 for the process, and the GPT check for all.  *)
(* Every TLB is as generous as Tlb.tla allows.                                    *)
EXTENDS NanoState

\* @type: ($nano, Str, Str) => Str;
GpiIn(m, table, page) == Get(IF table = "os" THEN m.os ELSE m.proc, page, "ns")

\* The SMMU has the OS's GPT, and no window.
\* @type: ($nano, Int, Str) => Str;
GpiFor(m, unit, page) ==
    LET core == CoreOf(m, unit)
        stride == IF Repair("no_window_repeats") THEN NoStride ELSE 0
    IN  IF core.window # None /\ InWindow(core.window, 0, stride, GigabyteOf(page)) THEN "any"
        ELSE GpiIn(m, core.table, page)

\* The cores whose TLB entries this one may use.
\* @type: ($nano, Int) => Set(Int);
Sharing(m, unit) == IF InUser(m, unit) /\ ~On("private_tlb") THEN {c \in Cores : InUser(m, c)} ELSE {unit}

\* @type: ($nano, Int, Str) => Bool;
PassesGpc(m, unit, page) ==
    \/ \E u \in Sharing(m, unit) :
          \E gpi \in {GpiFor(m, u, page)} \union StaleValues(m.staleGpis, [unit |-> u, page |-> page]) :
              Permits(gpi, "ns")
    \/ Forged(m, "gpts")
    \/ unit = Smmu /\ ~On("smmu_gpc")

\* What these units could have cached in `m`, and a fresh walk in `next` would refuse.
\* @type: ($nano, $nano, Set(Int)) => $nano;
Uninvalidated(m, next, units) ==
    LET lost == {k \in [unit : units, page : Locations] :
                    Permits(GpiFor(m, k.unit, k.page), "ns") /\ ~Permits(GpiFor(next, k.unit, k.page), "ns")}
    IN  [next EXCEPT !.staleGpis = Outdate(@, lost, "ns")]

-------------------------------------------------------------------------------

\* Linux's PIE indexes, and their nibbles in PIRE0_EL1.
ReadExecute == 5
ReadWriteExecute == 7
GuardedStack == 11
ReadWrite == 15
\* @type: Int -> Int;
FixedBases == ReadExecute :> 3 @@ ReadWriteExecute :> 7 @@ GuardedStack :> 9 @@ ReadWrite :> 5

\* The nibble of a zone's PIE index when it is open (4.1).
OpenBase ==
    IF Repair("no_writable_code") THEN (IF On("overlay_applies") THEN 5 ELSE 12)
    ELSE (IF On("overlay_applies") THEN 7 ELSE 14)

\* @type: ($nano, Int, Int) => Set(Int);
BasesSeen(m, core, pie) ==
    IF pie \notin ZoneIndexes THEN {FixedBases[pie]}
    ELSE UNION {{IF pie \in ThreadOn(m, c).bases \/ Tampered(m, c, "permissions") THEN OpenBase ELSE 0}
                \union StaleValues(m.staleBases, [unit |-> c, pie |-> pie]) : c \in Sharing(m, core)}

\* @type: ($nano, Int, Int, Int) => Set(Str);
RightsBy(m, core, pie, poe) ==
    LET por == IF poe = 0 \/ poe \in ThreadOn(m, core).overlays \/ Tampered(m, core, "permissions") THEN 7 ELSE 0
        poeOn == ~Tampered(m, core, "poe_enable") /\ ~Tampered(m, core, "el2")
        pieOn == ~Tampered(m, core, "pie_enable") /\ ~Tampered(m, core, "el2")
        pir == IF Tampered(m, core, "pir") THEN 14 ELSE 0
    IN  IF ~pieOn THEN DirectRights(pie, por, poeOn)
        ELSE UNION {IndirectRights(base, pir, por, poeOn) : base \in BasesSeen(m, core, pie)}

\* The indexes of each mapping of a page that the core may use.
\* @type: ($nano, Int, Str) => Set({ pie: Int, poe: Int });
MappingsOf(m, core, page) ==
    LET ordinary ==
            {a.pie : a \in {a \in m.aliases : a.page = page}}
            \union When(page = "code", ReadExecute)
            \union When(page \in {"gcs", "pim"}, IF On("read_only_shadow_memory") THEN GuardedStack ELSE ReadWrite)
            \union When(page = "heap" \/ Forged(m, "tables") \/ Tampered(m, core, "translation")
                        \/ Tampered(m, core, "tlb"), ReadWrite)
    IN  {[pie |-> pie, poe |-> 0] : pie \in ordinary}
        \union IF \E d \in Values(m.domains) : d.page = page
               THEN {[pie |-> ZonePages[page].pie, poe |-> ZonePages[page].poe]} ELSE {}

\* The kernel and its devices map whatever they like.
\* @type: ($nano, Int, Str, Str) => Set(Str);
AccessFailures(m, agent, page, right) ==
    IF InUser(m, agent) /\ \A e \in MappingsOf(m, agent, page) : right \notin RightsBy(m, agent, e.pie, e.poe)
    THEN {"permission"} ELSE When(~PassesGpc(m, agent, page), "gpc")

\* @type: ($nano, Int, Str, Str) => Bool;
May(m, agent, page, right) == AccessFailures(m, agent, page, right) = {}

\* The domain whose code an agent runs, or Nobody.
\* @type: ($nano, Int) => Int;
ActorOn(m, agent) == ThreadOn(m, agent).inside

\* @type: ($nano, Int, Str, $word) => $nano;
Written(m, domain, page, word) ==
    LET own == domain \in DOMAIN m.domains /\ m.domains[domain].page = page IN
    [Stored(m, page, word) EXCEPT !.promised = IF own THEN Put(@, domain, word) ELSE @]

\* An arbitrary write: by the kernel, a device, untrusted code or a hostile domain.
\* @type: ($nano, $move) => $reply;
Write(m, c) == Unless(m, AccessFailures(m, c.core, c.page, "w"), Written(m, ActorOn(m, c.core), c.page, Foreign))

\* A domain works on its secret, at the address that it was given and on its stack.
\* @type: ($nano, $move) => $reply;
StoreSecret(m, c) ==
    LET domain == ActorOn(m, c.core)
        page == IF domain \in m.redirected THEN "heap" ELSE m.domains[domain].page
        written == Written(m, domain, page, SecretOf(domain))
    IN  Unless(m, AccessFailures(m, c.core, page, "w"),
               IF Repair("private_stack") THEN written ELSE Stored(written, "heap", SecretOf(domain)))
=============================================================================
