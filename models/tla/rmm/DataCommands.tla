---------------------------- MODULE DataCommands ----------------------------
(* Giving a Realm a page of protected memory, and taking it back.            *)
EXTENDS TableCommands

\* @type: ($machine, $call, $walk, Set($failure)) => Set($failure);
DataCreationFailures(m, call, walk, ofRealm) ==
    DataFailures(m, call.granule) \union Input(Needs52Bits(call.granule), "data_bound2")
    \union Then(RdFailures(m, call.rd, "RD"),
                ofRealm \union Then(PageAddressFailures(Stage2(m, call), call.ipa),
                                    WalkFailures(call, walk, walk.entry.hipas = "UNASSIGNED")))

\* @type: ($machine, $call, $walk, Str) => $machine;
Mapped(m, call, walk, ripas) ==
    WithEntry(WithState(m, call.granule.granule, "DATA"), Stage2(m, call), walk, call.ipa,
              Assigned(call.granule.granule, ripas))

\* B4.3.1
\* @type: ($machine, $call) => $outcome;
DataCreate(m, call) ==
    LET walk == WalkFor(m, call)
        active == IF On("load_data_only_when_new") THEN NotNew(RealmOf(m, call)) ELSE {}
        failed == BufferFailures(m, call) \union Input(call.flags \notin {0, 1}, "flags")
                  \union DataCreationFailures(m, call, walk, active)
        contents == IF call.fetched THEN call.words ELSE Contents(m, call.buffer.granule)
        realm == [RealmOf(m, call) EXCEPT !.initial = IF On("measure_loaded_data") THEN WithPage(@, call.ipa, call.flags, contents) ELSE @]
        copied == WithRealm(WithContents(m, call.granule.granule, contents), call.rd.granule, realm)
    IN  Unless(m, failed, NoResults, Mapped(copied, call, walk, "RAM"))

\* B4.3.2
\* @type: ($machine, $call) => $outcome;
DataCreateUnknown(m, call) ==
    LET walk == WalkFor(m, call) IN
    Unless(m, DataCreationFailures(m, call, walk, {}), NoResults,
           Mapped(m, call, walk, IF On("unknown_data_keeps_ripas") THEN walk.entry.ripas ELSE "RAM"))

\* B4.3.3
\* @type: ($machine, $call) => $outcome;
DataDestroy(m, call) ==
    LET stage2 == Stage2(m, call)
        walk == WalkFor(m, call)
        data == walk.entry.granule
        ripas == IF walk.entry.ripas = "RAM" /\ On("mark_destroyed_page")
                 THEN "DESTROYED" ELSE walk.entry.ripas
        freed == Scrubbed(WithState(m, data, "DELEGATED"), data, "scrub_on_data_destroy")
    IN  Destruction(m, call,
                    Then(RdFailures(m, call.rd, "RD"), PageAddressFailures(stage2, call.ipa)), walk,
                    WalkFailures(call, walk, walk.entry.hipas = "ASSIGNED"),
                    WithEntry(freed, stage2, walk, call.ipa, Unassigned(ripas)))
=============================================================================
