------------------------------ MODULE NanoPointers ------------------------------
(* Code-pointer integrity (4.2). The program has two pointer variables, and one   *)
(* call site, which calls the handler in "callback". Its functions are:           *)
(*   log     a handler that does nothing of interest                              *)
(*   serve   a handler that enters a domain through a call gate                   *)
(*   gate    the trampoline, which opens a domain and returns to its caller       *)
EXTENDS NanoMemory

Functions == {"log", "serve", "gate"}
Variables == {"callback", "other"}

\* @type: Str => Bool;
IsHandler(function) == function \in {"log", "serve"}

\* @type: ($nano, Int) => Int;
PimOf(m, core) == IF Repair("one_pim_per_process") THEN None ELSE CoreOf(m, core).thread

\* backup_ptr, steps 1 and 2. Slot 0 holds the fill level.
\* @type: ($nano, $move) => $reply;
ReserveSlot(m, c) ==
    LET index == Get(m.filled, PimOf(m, c.core), 0) + 1 IN
    Unless(m, When(index > PimSize, "pim_full"),
           [WithThread(m, c.core, [ThreadOn(m, c.core) EXCEPT !.reserved = index]) EXCEPT
               !.filled = IF Repair("reserve_slot_atomically") THEN Put(@, PimOf(m, c.core), index) ELSE @])

\* Steps 3 to 5. As Figure 9 has it, step 4 overwrites the address that step 5 publishes.
\* @type: ($nano, $move) => $nano;
BackedUp(m, c) ==
    LET pim == PimOf(m, c.core)
        index == ThreadOn(m, c.core).reserved
        earlier == {s \in DOMAIN m.slots : Repair("revoke_old_backup") /\ m.slots[s].variable = c.what}
        published == IF Repair("keep_function_address") THEN c.target ELSE "pim"
    IN  [WithThread(m, c.core, [ThreadOn(m, c.core) EXCEPT !.reserved = None]) EXCEPT
            !.slots = Put(DropAll(@, earlier), [pim |-> pim, index |-> index],
                          [target |-> c.target, variable |-> c.what]),
            !.filled = IF Repair("reserve_slot_atomically") THEN @ ELSE Put(@, pim, index),
            !.pointers = Put(@, c.what, [target |-> published, index |-> index]),
            !.stored = Put(@, c.what, c.target)]

\* @type: ($nano, Int, Str) => Bool;
ShadowIsForged(m, core, page) == Forged(m, page) \/ Tampered(m, core, "shadow_pointers")

(* check_call. Slot 0 and unused slots hold no function's address, and beyond the  *)
(* PIM lies memory that the attacker fills.                                        *)
\* @type: ($nano, Int, Str, Int) => Set(Str);
CallFailures(m, core, target, index) ==
    LET slot == [pim |-> PimOf(m, core), index |-> index] IN
    IF target \notin Functions THEN {"mismatch"}
    ELSE IF ~On("check_function_pointers") THEN {}
    ELSE IF index > PimSize THEN When(On("check_pim_bounds"), "bounds")
    ELSE IF ShadowIsForged(m, core, "pim") THEN {}
    ELSE IF slot \notin DOMAIN m.slots \/ m.slots[slot].target # target THEN {"mismatch"}
    ELSE When(On("check_pointer_type") /\ ~IsHandler(target), "type")
         \union When(Repair("bind_backup_to_variable") /\ m.slots[slot].variable # "callback", "variable")

\* @type: ($nano, Str, Int) => $nano;
Illicit(m, how, core) == [m EXCEPT !.illicit = @ \union {[how |-> how, core |-> core]}]

\* The call site runs with whatever the variable holds: the attacker may just have overwritten it.
\* @type: ($nano, $move) => $reply;
Call(m, c) ==
    LET intact == IsHandler(c.target) /\ Get(m.stored, "callback", "") = c.target
        called == CASE c.target = "serve" -> Entered(m, c.core, c.domain)
                    [] c.target = "gate" -> Switched(m, c.core, c.domain)
                    [] OTHER -> m
    IN  Unless(m, CallFailures(m, c.core, c.target, c.index),
               IF intact \/ c.target = "log" THEN called ELSE Illicit(called, "call", c.core))

\* A function returns to an address that the attacker has overwritten with the trampoline's.
\* @type: ($nano, $move) => $reply;
ReturnToGate(m, c) ==
    Unless(m, When(/\ On("guarded_control_stack") /\ ~Tampered(m, c.core, "gcs_enable")
                   /\ ~ShadowIsForged(m, c.core, "gcs"), "gcs_mismatch"),
           Illicit(Switched(m, c.core, c.domain), "return", c.core))

\* Instructions that only the trampoline and the instrumentation may have, and whether the scan removes them.
Scanned == "msr_por" :> On("scan_overlay_writes") @@ "mrs_rndr" :> On("scan_switch_requests")
        @@ "gcsstr" :> On("scan_gcsstr") @@ "gcssttr" :> Repair("scan_every_gcs_store")

\* The attacker runs one: it was left in the binary, or they have written it to executable memory.
\* @type: ($nano, $move) => $reply;
RunInstruction(m, c) ==
    LET injected == \E page \in DOMAIN m.memory : Forged(m, page) /\ May(m, c.core, page, "x")
        thread == ThreadOn(m, c.core)
        opened == [thread EXCEPT !.overlays = @ \union {ZonePages[m.domains[c.domain].page].poe}]
    IN  Unless(m, When(Scanned[c.what] /\ ~injected, "no_such_instruction"),
               CASE c.what = "msr_por" -> Illicit(WithThread(m, c.core, opened), "instruction", c.core)
                 [] c.what = "mrs_rndr" -> Illicit(Trapped(m, c.core, c.domain), "instruction", c.core)
                 [] OTHER -> Stored(Stored(m, "gcs", Foreign), "pim", Foreign))
=============================================================================
