-------------------------------- MODULE Locking --------------------------------
(* Which locks a command takes, in what order, and what it reads under each.    *)
(* A CPU decides only on its own copies of the granules that it has locked, and *)
(* writes those copies back, so a missing lock really loses an update.          *)
EXTENDS Claims

\* A granule that the Host names: the state it must have, or `condition` fails.
\* @typeAlias: argument = { position: Int, granule: Int, state: Str, condition: Str };
(* A command under way. `stage` is "claiming", "arguments", "walking" or        *)
(* "releasing"; `copies` holds the granules in `seen` as they were when locked. *)
(* @typeAlias: task = { call: $call, stage: Str, todo: Set($argument), held: Set(Int),
                        seen: Set(Int), copies: $machine, claims: $claims };
*)
LockingTypes == TRUE

\* @type: ($call, Str) => $task;
NewTask(call, stage) ==
    [call |-> call, stage |-> stage, todo |-> {}, held |-> {}, seen |-> {}, copies |-> Reset,
     claims |-> NoClaims]

\* A command of 2.0 locks as the one of 1.0 that it replaces.
\* @type: $call => Str;
KindOf(call) ==
    IF ~IsRmm2 THEN call.name
    ELSE CASE call.name = "GRANULE_RANGE_DELEGATE" -> "GRANULE_DELEGATE"
           [] call.name = "GRANULE_RANGE_UNDELEGATE" -> "GRANULE_UNDELEGATE"
           [] call.name = "RTT_DATA_MAP_INIT" -> "DATA_CREATE"
           [] call.name = "RTT_DATA_MAP" -> "DATA_CREATE_UNKNOWN"
           [] call.name = "RTT_DATA_UNMAP" -> "DATA_DESTROY"
           [] call.name = "RTT_UNPROT_MAP" -> "RTT_MAP_UNPROTECTED"
           [] call.name = "RTT_UNPROT_UNMAP" -> "RTT_UNMAP_UNPROTECTED"
           [] OTHER -> call.name

\* @type: $call => Set($argument);
Arguments(call) ==
    LET \* @type: (Int, $pa, Str, Str) => $argument;
        Argument(position, pa, state, condition) ==
            [position |-> position, granule |-> pa.granule, state |-> state, condition |-> condition]
        rd == Argument(1, call.rd, "RD", "rd_state")
        rec == Argument(2, call.rec, "REC", "rec_gran_state")
        name == KindOf(call)
    IN
    CASE name = "GRANULE_DELEGATE" -> {Argument(1, call.granule, "UNDELEGATED", "gran_state")}
      [] name = "GRANULE_UNDELEGATE" -> {Argument(1, call.granule, "DELEGATED", "gran_state")}
      [] name = "REALM_CREATE" ->
            {[rd EXCEPT !.state = "DELEGATED"]}
            \union {Argument(2, Pa(root), "DELEGATED", "rtt_state") : root \in Roots(Stage2Of(call.realmParams))}
      [] name = "REC_CREATE" -> {rd, Argument(2, call.rec, "DELEGATED", "rec_state")}
      [] name \in {"REC_DESTROY", "REC_ENTER"} -> {rec}
      [] name = "PSCI_COMPLETE" ->
            {Argument(1, call.rec, "REC", "calling_state"), Argument(2, call.target, "REC", "target_state")}
      [] name = "DATA_CREATE_UNKNOWN" /\ ~On("lock_data_before_tables") -> {rd}
      [] name = "RTT_SET_RIPAS" -> {rd, rec}
      [] name = "RTT_CREATE" -> {rd, Argument(2, call.granule, "DELEGATED", "rtt_state")}
      [] name \in {"DATA_CREATE", "DATA_CREATE_UNKNOWN"} ->
            {rd, Argument(2, call.granule, "DELEGATED", "data_state")}
      [] OTHER -> {rd}

\* Lock order, rule 1: the Host's granules first, lowest address first.
AddressWeight == IF On("lock_in_address_order") THEN 4 ELSE 0
\* @type: Set($argument) => $argument;
FirstOf(arguments) ==
    CHOOSE a \in arguments :
        \A b \in arguments \ {a} : AddressWeight * (a.granule - b.granule) <= b.position - a.position

\* @type: $task => $argument;
NextArgument(task) == FirstOf(task.todo)

Walkers == {"RTT_CREATE", "RTT_DESTROY", "RTT_FOLD", "RTT_READ_ENTRY", "RTT_INIT_RIPAS", "RTT_SET_RIPAS",
            "RTT_MAP_UNPROTECTED", "RTT_UNMAP_UNPROTECTED", "DATA_CREATE", "DATA_CREATE_UNKNOWN", "DATA_DESTROY"}

\* A running REC keeps its Realm alive, so its calls walk without the RD, or lock only that.
RealmWalkers == {"REALM_ABORT", "IPA_STATE_GET", "REALM_CONFIG", "HOST_CALL", "ATTESTATION_TOKEN_CONTINUE"}
RdLockers == {"MEASUREMENT_READ", "MEASUREMENT_EXTEND", "ATTESTATION_TOKEN_INIT", "SYSTEM_OFF", "SYSTEM_RESET"}

\* @type: $call => Bool;
KeepsRd(call) ==
    \/ call.name = "RTT_SET_RIPAS"
    \/ call.name = "RTT_INIT_RIPAS" /\ On("keep_rd_while_measuring")
    \/ KindOf(call) \in {"DATA_CREATE", "DATA_CREATE_UNKNOWN"} /\ On("keep_rd_while_mapping")

\* The next table on the way down, if any. A table that has not been copied yet ends a walk.
\* @type: $task => Set(Int);
NextTable(task) ==
    LET call == task.call
        rec == RecOf(task.copies, call)
        \* @type: $ipa => Set(Int);
        ForRec(ipa) == When(IsProtected(rec.stage2, ipa), LeafWalk(task.copies, rec.stage2, ipa).table)
    IN  (CASE KindOf(call) \in Walkers -> {WalkFor(task.copies, call).table}
           [] call.name \in RealmWalkers -> ForRec(call.ipa)
           [] call.name = "REC_ENTER" -> IF rec.pending.name = "HOST_CALL" THEN ForRec(rec.pending.block) ELSE {}
           [] OTHER -> {}) \ task.seen

\* Only its walk tells a map of 2.0 how many of the Host's granules it needs.
\* @type: $task => Set(Int);
BlockToMap(task) ==
    LET pages == Span(WalkFor(task.copies, task.call).level) IN
    {Following(task.call.granule.granule, n) : n \in 0..(IF task.call.size < pages THEN 0 ELSE pages - 1)}

\* Once the walk has ended: the granule that the command is about to free, or has yet to lock.
\* @type: $task => Set(Int);
NextDoomed(task) ==
    LET call == task.call
        walk == WalkFor(task.copies, call)
        Target(hipas) == When(walk.level = EntryLevel(call) /\ walk.entry.hipas = hipas, walk.entry.granule)
        doomed == (CASE call.name \in {"RTT_DESTROY", "RTT_FOLD"} -> Target("TABLE")
                     [] call.name = "DATA_CREATE_UNKNOWN" -> {call.granule.granule}
                     [] call.name = "DATA_DESTROY" -> Target("ASSIGNED")
                     [] call.name = "RTT_DATA_MAP" ->
                            IF On("only_try_rest_of_block") THEN {call.granule.granule} ELSE BlockToMap(task)
                     [] call.name = "RTT_DATA_UNMAP" -> {Following(walk.entry.granule, n) : n \in 0..(walk.entry.pages - 1)}
                     [] call.name = "REALM_DESTROY" -> Roots(Stage2(task.copies, call))
                     [] OTHER -> {}) \ task.seen
    IN  IF doomed = {} THEN {} ELSE {Least(doomed)}

\* @type: $task => Set(Int);
AuxToClaim(task) ==
    LET aux == task.call.recParams.aux
        next == Len(task.claims.granules) + 1
    IN  IF next \in DOMAIN aux THEN {aux[next].granule} ELSE {}

\* The lock, if any, without which a task cannot take its next step.
\* @type: $task => Set(Int);
Wanted(task) ==
    CASE task.stage = "claiming" -> AuxToClaim(task)
      [] task.stage = "arguments" ->
            {NextArgument(task).granule} \ (IF On("lock_alias_once") THEN task.seen ELSE {})
      [] task.stage = "walking" ->
            IF NextTable(task) # {} THEN NextTable(task)
            ELSE IF On("lock_before_freeing") THEN NextDoomed(task) ELSE {}
      [] task.stage = "releasing" -> NextReleased(task.claims)
      \* A device command works out its next lock by itself; see DeviceLocking.tla.
      [] task.stage = "planned" -> {argument.granule : argument \in task.todo}

-------------------------------------------------------------------------------

\* @type: (Int -> a, Int -> a, Int) => (Int -> a);
WithCopy(to, from, g) == IF g \in DOMAIN from THEN Put(to, g, from[g]) ELSE to

\* @type: ($task, $machine, Int) => $task;
Copied(task, m, g) ==
    [task EXCEPT !.seen = @ \union {g},
                 !.copies = [@ EXCEPT !.states = WithCopy(@, m.states, g), !.realms = WithCopy(@, m.realms, g),
                                      !.recs = WithCopy(@, m.recs, g), !.tables = WithCopy(@, m.tables, g)]]

(* The machine as a CPU knows it: its copies, and what needs no lock. That is   *)
(* the GPT (EL3's), memory, the atomic VMID map and reference counts, and for   *)
(* a REC what it needs of its Realm. A running REC is not protected by its lock:*)
(* it may exit meanwhile, so its count is read afresh, and then its fields.     *)
\* @type: ($task, $machine) => $machine;
AsKnownTo(task, m) ==
    LET copies == task.copies.recs
        unprotected == {g \in DOMAIN copies \intersect DOMAIN m.recs : IsRunning(copies[g])}
    IN
    [m EXCEPT !.recs = TLCEval([g \in unprotected |-> m.recs[g]]) @@ copies,
              !.states = task.copies.states, !.tables = task.copies.tables,
              !.realms = IF task.call.name = "REC_ENTER" \/ task.call.name \in RealmWalkers THEN @
                         ELSE task.copies.realms]

\* @type: (Int -> a, Int -> a, Int -> a) => (Int -> a);
WithChanges(shared, old, new) ==
    LET written == {g \in DOMAIN new : g \notin DOMAIN old \/ old[g] # new[g]}
    IN  TLCEval([g \in written |-> new[g]]) @@ DropAll(shared, DOMAIN old \ DOMAIN new)

\* Stores each granule that the CPU changed, whatever has happened to it since it was copied.
\* @type: ($machine, $machine, $machine) => $machine;
WrittenBack(m, known, changed) ==
    [changed EXCEPT !.states = WithChanges(m.states, known.states, @),
                    !.realms = WithChanges(m.realms, known.realms, @),
                    !.recs = WithChanges(m.recs, known.recs, @),
                    !.tables = WithChanges(m.tables, known.tables, @)]
=============================================================================
