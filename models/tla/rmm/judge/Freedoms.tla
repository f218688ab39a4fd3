-------------------------------- MODULE Freedoms --------------------------------
(* What the specification leaves to a firmware, or leaves unsettled, beyond the  *)
(* plain readings that also steer the fuzzer.                                    *)
EXTENDS Allowances

\* @type: ($machine, $call, Str -> Str) => Set($call);
OtherReadings(m, call, args) ==
    LET As(latitude) == [call EXCEPT !.latitude = latitude]
        narrow == As("narrow")
        mpidr == And(Item(m, call, "mpidr", 0), "0xffffff0f")
        \* A4.1, A7.2.2. A log whose Realms do nothing but its stimuli has every interrupt.
        interrupted == When(~Interface.keepsRegisters, As("interrupted"))
        \* B6.3 has only the 64-bit form of these calls.
        unknown == When(~Flag(args["x0"], 30), [call EXCEPT !.name = "UNKNOWN_REALM_CALL"])
    IN
    CASE call.name = "REC_ENTER" -> interrupted
      \* B5.3.1.2 does not say whether a token goes on after a failure.
      [] call.name = "ATTESTATION_TOKEN_CONTINUE" -> interrupted \union IF RecOf(m, call).token THEN {As("fails"), As("gives up")} ELSE {}
      [] call.name = "RTT_INIT_RIPAS" -> When(~IsRmm2, As("through"))
      [] call.name = "RTT_SET_RIPAS" -> {As("rounded")}
      \* No condition concerns spare bits (B4.4.2, B4.4.12, B4.4.18, B6.3.1.1.1).
      [] call.name = "DATA_CREATE" ->
            When(call.flags \notin {0, 1}, [As("spare bits") EXCEPT !.flags = Bits(args["flags"], 0, 1)])
      [] call.name = "REALM_CREATE" /\ call.fetched ->
            IF \A field \in NarrowFields : Bits(Item(m, call, field, 0), 8, 24) = 0 THEN {}
            ELSE {[narrow EXCEPT !.realmParams = p] : p \in RealmParamsIn(m, narrow)}
      [] call.name = "REC_CREATE" /\ call.fetched -> {[call EXCEPT !.recParams = [@ EXCEPT !.index = RecIndex(mpidr)]]}
      [] call.name = "AFFINITY_INFO" -> unknown \union {As("listed"), [call EXCEPT !.level = Unsigned(args["level"], 32)]}
      [] call.name = "CPU_ON" -> unknown \union {As("listed")}
      [] call.name = "CPU_SUSPEND" -> unknown
      [] OTHER -> {}

Walkers == {"DATA_CREATE", "DATA_CREATE_UNKNOWN", "DATA_DESTROY", "RTT_CREATE", "RTT_DESTROY", "RTT_FOLD",
            "RTT_MAP_UNPROTECTED", "RTT_UNMAP_UNPROTECTED", "RTT_INIT_RIPAS", "RTT_SET_RIPAS"}

(* Further outcomes of a refused call. Where two conditions hold and B1.6 has no *)
(* order for them, either may be reported, but `rmm` evaluates only the first.   *)
\* @type: ($machine, $call, Set(Str)) => Set($outcome);
Unordered(m, call, failed) ==
    LET walk == WalkFor(m, call)
        mended == [call EXCEPT !.ipa = Floor(@, EntryLevel(call)), !.descriptor = Pa(0)]
        ofWalk == IF call.name = "RTT_INIT_RIPAS" THEN InitWalkFailures(m, call, walk)
                  ELSE IF RecFailures(m, call.rec) = {} THEN SetWalkFailures(m, call, walk) ELSE {}
        outranked == When("top_gran_align" \in failed, "no_progress") \union When("base_bound" \in failed, "base_align")
        others ==
            IF call.name \in {"RTT_INIT_RIPAS", "RTT_SET_RIPAS"}
            THEN When(InRange(Stage2(m, call), call.ipa), Refused(m, {f \in ofWalk : f.name \notin outranked}, NoResults))
            ELSE When(failed \intersect {"ipa_align", "attr_valid", "addr_align", "addr_bound"} # {}, Outcome(m, mended))
    IN  IF call.name \notin Walkers THEN {}
        ELSE IF RdFailures(m, call.rd, "RD") # {} \/ failed \intersect {"ipa_bound", "level_bound"} # {} THEN {}
        ELSE {outcome \in others : outcome.failed # {}}

-------------------------------------------------------------------------------
\* Results that a firmware chooses, within rules. `x` is what it gave.

\* B2. A firmware has the revision `own`, and may have others.
\* @type: (Int, Int, Seq(Str)) => Bool;
VersionFits(own, wanted, x) ==
    LET lower == Signed(x[2])
        higher == Signed(x[3])
    IN  /\ 0 < lower /\ lower <= higher /\ own <= higher /\ higher < Huge
        /\ IF x[1] = Zero.value THEN lower = wanted
           ELSE /\ x[1] = "0x1" /\ wanted \notin {own, higher}
                /\ IF wanted < 0 \/ wanted > higher THEN lower = higher
                   ELSE IF wanted > own THEN own <= lower /\ lower < wanted
                   ELSE lower < wanted \/ lower = higher

RECURSIVE HasRipas(_, _, _, _)
\* @type: ($machine, $call, $ipa, Str) => Bool;
HasRipas(m, call, top, ripas) ==
    \E results \in {IpaStateGet(m, [call EXCEPT !.top = top]).results} :
        /\ results.ripas = ripas
        /\ results.top = top \/ HasRipas(m, [call EXCEPT !.ipa = results.top], top, ripas)

\* The registers that the log shows, if those rules allow them. Otherwise none.
\* @type: ($machine, $call, Set(Str), Seq(Str)) => (Int -> Str);
ChosenResults(m, call, failed, x) ==
    LET First(count) == TLCEval([i \in 0..(count - 1) |-> x[i + 1]])
        top == AsIpa(x[2])
    IN
    CASE call.name \in {"VERSION", "RSI_VERSION"} /\ Len(x) >= 3 ->
            IF VersionFits(IF call.name = "VERSION" THEN RmiRevision ELSE Rmi10, call.number, x) THEN First(3) ELSE Empty
      \* 2.0 has three bits here, for devices and planes.
      [] IsRmm2 /\ call.name = "RSI_FEATURES" /\ call.number = 0 /\ Len(x) >= 2 -> IF Signed(x[2]) \in 0..7 THEN 1 :> x[2] ELSE Empty
      \* B6.2
      [] call.name = "PSCI_VERSION" /\ Len(x) >= 1 ->
            IF Signed(x[1]) \in Interface.codes["PSCI_1_1"]..(Huge - 1) THEN First(1) ELSE Empty
      \* B5.3.5.1.3: the range may end anywhere, as long as its RIPAS is the same.
      [] call.name = "IPA_STATE_GET" /\ failed = {} /\ Len(x) >= 2 ->
            IF ~Before(call.top, top) /\ HasRipas(m, call, top, LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry.ripas)
            THEN 1 :> x[2] ELSE Empty
      [] OTHER -> Empty
=============================================================================
