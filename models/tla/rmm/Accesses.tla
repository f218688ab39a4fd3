------------------------------- MODULE Accesses -------------------------------
(* Loads and stores by the Host and by a running REC (`call.rec`), and the     *)
(* Secure world's calls to EL3.                                                *)
EXTENDS Exits, Translation

\* @type: ($machine, $call) => $outcome;
HostRead(m, call) ==
    LET pa == call.granule IN
    IF Accessible(m, pa, "ns") THEN Done([NoResults EXCEPT !.word = Load(m, pa.granule, pa.offset)], m)
    ELSE Done(Faulted, m)

\* @type: ($machine, $call) => $outcome;
HostWrite(m, call) ==
    LET pa == call.granule IN
    IF Accessible(m, pa, "ns") THEN Done(NoResults, Stored(m, pa.granule, pa.offset, call.word))
    ELSE Done(Faulted, m)

\* @type: ($machine, $call, Str) => $outcome;
SecureTransition(m, call, direction) ==
    LET g == call.granule.granule
        el3 == Transition(Gpi(m, g), "secure", direction)
    IN  Unless(m, AddressFailures(call.granule, el3.ok, "gran_align", "gran_bound", "gran_gpt"),
               NoResults, WithGpi(m, g, el3.gpi))

(* A stage-2 abort. Where the Realm has no memory it takes the abort itself.   *)
(* Otherwise the Host is told, and may emulate only an unprotected access whose*)
(* syndrome is valid (`flags` is 1). Only then does it see what is stored.     *)
\* A4.3.4.2, A4.3.4.3, A5.2.9
\* @type: ($machine, $call) => $outcome;
Abort(m, call) ==
    LET rec == Interrupted(m, call)
        protected == IsProtected(rec.stage2, call.ipa)
        noMemory == \/ ~InRange(rec.stage2, call.ipa)
                    \/ IF protected THEN LeafWalk(m, rec.stage2, call.ipa).entry.ripas = "EMPTY"
                       ELSE call.access = "fetch"
        emulatable == call.flags = 1 /\ (~protected \/ ~On("emulate_only_unprotected"))
        answerable == IF protected \/ call.access = "external fetch" THEN NoAbort
                      ELSE [NoAbort EXCEPT !.kind = "unprotected"]
        abort == IF emulatable THEN [kind |-> "emulatable", ipa |-> call.ipa, access |-> call.access, esr |-> call.esr]
                 ELSE answerable
        stored == IF emulatable /\ call.access = "store" THEN 0 :> Public(call.word.value) ELSE Empty
    IN  IF call.access \in {"external", "external fetch"}
        THEN Exit(m, call, [rec EXCEPT !.abort = answerable], [Faulted EXCEPT !.exit = "SYNC"])
        ELSE IF noMemory THEN Done([Faulted EXCEPT !.runs = TRUE], m)
        ELSE Exit(m, call, [rec EXCEPT !.abort = abort],
                  [Faulted EXCEPT !.exit = "SYNC", !.base = Floor(call.ipa, PageLevel), !.shown = stored])

\* With every safeguard on there is at most one translation, so CHOOSE loses nothing.
\* A5.2.9
\* @type: ($machine, $call) => $outcome;
RealmAccess(m, call) ==
    LET rec == RecOf(m, call)
        access == IF call.name = "REALM_READ" THEN "load" ELSE "store"
        entries == Translations(m, rec.stage2, call.ipa, access)
        pa == MappedPa(CHOOSE entry \in entries : TRUE, call.ipa)
        \* What a Realm stores in the unprotected half, it means to publish.
        owner == IF IsProtected(rec.stage2, call.ipa) THEN rec.rd ELSE Nobody
        leaf == LeafWalk(m, rec.stage2, call.ipa).entry
        \* Where the Host has mapped no memory, the platform may report an external abort.
        external == /\ call.latitude = "external" /\ InRange(rec.stage2, call.ipa)
                    /\ leaf.hipas = "ASSIGNED_NS" /\ ~IsMemory(MappedPa(leaf, call.ipa))
    IN  IF entries = {} THEN Abort(m, [call EXCEPT !.access = IF external THEN "external" ELSE access, !.flags = 1])
        ELSE IF access = "load" THEN Done([NoResults EXCEPT !.word = Load(m, pa.granule, pa.offset)], m)
        ELSE Done(NoResults, Stored(m, pa.granule, pa.offset, [call.word EXCEPT !.owner = owner]))
=============================================================================
