-------------------------------- MODULE Answers --------------------------------
(* From `rmm`'s outcomes to what a log may show: registers, and exit records.   *)
EXTENDS Freedoms, Processor

\* A result as a register, or "" where the outcome does not define it.
\* @type: ($results, Str) => Str;
ResultWord(results, field) ==
    LET Number(n) == IF n = Blank THEN "" ELSE NumberWord(n)
        Code(name) == IF name = "" THEN "" ELSE NumberWord(Interface.codes[name])
        Address(ipa) == IF ipa = NoIpa THEN "" ELSE IpaWord(ipa)
    IN
    CASE field = "granule" -> IF results.granule = NoPa THEN ""
                              \* The RMM chooses the attributes of a device's entry.
                              ELSE IF results.hipas = "ASSIGNED_DEV" THEN Masked(PaWord(results.granule), "0xffffffffff000")
                              ELSE PaWord(results.granule)
      [] field = "base" -> Address(results.base)
      [] field = "top" -> Address(results.top)
      [] field = "level" -> Number(results.level)
      [] field \in {"count", "state"} -> Number(results.count)
      [] field = "lowest" -> Number(results.lowest)
      [] field = "highest" -> Number(results.highest)
      [] field = "hipas" -> Code(results.hipas)
      \* B4.3.20.3 gives a table none.
      [] field = "ripas" -> IF results.hipas = "TABLE" THEN OneOf({"0x0", "0x1", "0x2"}) ELSE Code(results.ripas)
      [] field = "response" -> Code(results.response)
      [] field \in {"features", "stream"} -> results.features

\* x0 and the defined results of a command.
\* B4.4.1
\* @type: (Str, Str, Int, $results) => (Int -> Str);
ResultRegisters(command, status, index, results) ==
    LET fields == Get(Interface.results, command, <<>>)
        defined == {i \in DOMAIN fields : ResultWord(results, fields[i]) # ""}
    IN  Put(TLCEval([i \in defined |-> ResultWord(results, fields[i])]),
            0, NumberWord(Interface.codes[status] + 256 * index))

\* The register that an emulated load fills, by the syndrome of its abort.
\* A4.2.3
\* @type: (Str, $word) => (Int -> Str);
LoadedRegister(esr, word) ==
    LET extended == Low(word.value, 8 * 2 ^ Bits(esr, 22, 2), Flag(esr, 21))
    IN  IF esr = "" \/ Bits(esr, 16, 5) = 31 THEN Empty
        ELSE IF word = Unspecified THEN Bits(esr, 16, 5) :> word.value
        ELSE Bits(esr, 16, 5) :> IF Flag(esr, 21) /\ ~Flag(esr, 15) THEN Low(extended, 32, FALSE) ELSE extended

AccessNames == {"HOST_READ", "HOST_WRITE", "REALM_READ", "REALM_WRITE"}

\* @type: $results => Str;
AccessShown(results) == IF results.fault THEN "fault" ELSE IF results.word = NoWord THEN "done" ELSE results.word.value

(* `access` is the word read, "fault", or "done" for a write; `answer` is        *)
(* "return", "realm", or "" if nothing follows. Registers in `optional` may be   *)
(* left out even in a replay. x1 to x8 are the digest of `history`, if `hash`    *)
(* is not Blank. Those from `firstZero` to `lastZero` are zero where the log     *)
(* shows them; under the allowance `keeps` they may be as `kept` has them, or    *)
(* anything if it has none. From `firstKept` on, those of `kept` that `x` lacks  *)
(* must be so. All of this `needs` some allowances.                              *)
(* @typeAlias: allowed = { access: Str, answer: Str, x: Int -> Str, optional: Bool, history: Str,
                           hash: Int, firstZero: Int, lastZero: Int, keeps: Str, kept: Int -> Str,
                           firstKept: Int, needs: Set(Str) };
*)
\* @type: Str => $allowed;
OnlyAccess(access) ==
    [access |-> access, answer |-> "", x |-> Empty, optional |-> FALSE, history |-> "", hash |-> Blank,
     firstZero |-> 1, lastZero |-> 0, keeps |-> Never, kept |-> Empty, firstKept |-> 31, needs |-> {}]

\* How many registers after x0 a command has for results, which a failure leaves undefined (B1.6).
\* @type: Str => Int;
ResultCount(command) ==
    CASE command = "MEASUREMENT_READ" -> 8
      [] command \in {"ATTESTATION_TOKEN_INIT", "ATTESTATION_TOKEN_CONTINUE"} -> 1
      [] OTHER -> Len(Get(Interface.results, command, <<>>))

\* @type: ($machine, $call, $results) => Str;
AnsweredCall(m, call, results) ==
    IF call.name # "REC_ENTER" \/ ~results.runs THEN (IF results.exit = "" THEN call.name ELSE "REC_ENTER")
    ELSE IF RecOf(m, call).pending.name = "HOST_CALL" THEN "HOST_CALL" ELSE results.answers

RmiAndRsi == TLCEval(DOMAIN Interface.results \ (Interface.psciCalls \union Interface.agents))

\* @type: ($machine, $call, $results, $allowed) => $allowed;
WithZeros(m, call, results, allowed) ==
    LET command == AnsweredCall(m, call, results)
        From(first, last, keeps) == [allowed EXCEPT !.firstZero = first, !.lastZero = last, !.keeps = keeps]
    IN  \* B1.2
        IF command \in RmiAndRsi THEN From(1 + ResultCount(command), 16, IF results.runs THEN KeepsAfterCall ELSE Never)
        \* B4.3.7.3, B4.3.12.3
        ELSE IF DOMAIN results.registers = {0} THEN From(1, 30, KeepsAfterStart)
        ELSE IF DOMAIN results.registers # {} THEN From(8, 30, Never)
        ELSE allowed

\* Everything that may be observed of an outcome.
\* @type: ($machine, $call, Str -> Str, $outcome) => Set($allowed);
Observable(m, call, args, outcome) ==
    LET results == outcome.results
        access == IF call.name \in AccessNames THEN AccessShown(results) ELSE ""
        plain == WithZeros(m, call, results, [OnlyAccess(access) EXCEPT !.needs = AllowancesOf(call),
                                                  !.answer = IF results.runs THEN "realm" ELSE "return"])
        \* @type: (Str, Str, Int) => $allowed;
        With(command, status, index) == [plain EXCEPT !.x = ResultRegisters(command, status, index, results)]
        given == IF results.word = NoWord THEN Zero.value ELSE results.word.value
        context == results.registers[0]
    IN  IF call.name \in Interface.agents THEN {OnlyAccess(IF outcome.failed # {} THEN "fault" ELSE given)}
        ELSE IF outcome.failed # {} THEN {With(call.name, f.status, f.index) : f \in outcome.failed}
        ELSE IF results.exit # "" THEN {With("", IF results.exitLost THEN "ERROR_INPUT" ELSE "SUCCESS", 0)}
        ELSE IF call.name = "MEASUREMENT_READ"
        THEN {[With("", "SUCCESS", 0) EXCEPT !.history = results.history, !.hash = CallingRealm(m, call).hash]}
        ELSE IF call.name = "PSCI_FEATURES"
        THEN {[plain EXCEPT !.x = 0 :> FeaturesStatus(args, NumberWord(Interface.codes[results.status]))]}
        ELSE IF results.status # "" THEN {With(results.answers, results.status, 0)}
        ELSE IF call.name = "REC_ENTER" /\ results.word # NoWord
        THEN {[plain EXCEPT !.x = LoadedRegister(RecOf(m, call).abort.esr, results.word), !.optional = TRUE]}
        \* The context of CPU_ON has 32 bits in B6.3.3.1.1, and 64 in B4.3.7.3.
        ELSE IF DOMAIN results.registers = {0} THEN {[plain EXCEPT !.x = 0 :> Either(context, Low(context, 32, FALSE))]}
        ELSE IF results.runs THEN {[plain EXCEPT !.x = results.registers]}
        ELSE IF call.name \in AccessNames THEN {[plain EXCEPT !.answer = ""]}
        ELSE {With(call.name, "SUCCESS", 0)}

-------------------------------------------------------------------------------
\* Exit records

\* Of any abort's syndrome the Host sees EC, SET, FnV, EA and the status;
AlwaysShown == "0xfc001e3f"
\* of one that it may emulate, also ISV, SAS, SF and WnR.
ShownForEmulation == "0xfdc09e7f"

\* @type: Str => Int;
At(field) == Interface.offsets[field]

\* @type: (Str, Int) => Set(Int);
Array(field, length) == {At(field) + 8 * n : n \in 0..(length - 1)}

\* These have what the Realm has done with its timers, its PMU and its GIC, which a log need not show.
FreeExitWords == (IF IsRmm2 THEN {} ELSE Array("exit_gic", 19)) \union Array("exit_timers", 4) \union Array("exit_pmu", 1)

\* But their control words have only so many bits (A6.1, A6.2, B4.4.10).
\* @type: Int => $word;
FreeExitWord(offset) ==
    CASE ~IsRmm2 /\ offset = At("exit_gic") -> Public(Masked(Zero.value, "0xffffffff07ffbf01"))
      [] offset \in {At("exit_timers"), At("exit_timers") + 16} -> Public(Masked(Zero.value, "0xfffffffffffffff8"))
      [] offset = At("exit_pmu") -> Public(Masked(Zero.value, "0xfffffffffffffffe"))
      [] OTHER -> Unspecified

(* A Realm that takes no interrupt leaves the control word and the list          *)
(* registers as REC_ENTER gave them. Stray bits in an unused one may be dropped. *)
\* A6.1
\* @type: ($machine, $call) => (Int -> $word);
GicHandedBack(m, call) ==
    LET AtEntry(offset) == Item(m, call, "gicv3_hcr", (offset - At("exit_gic")) \div 8)
        IsStray(offset) == offset # At("exit_gic") /\ AtEntry(offset) # Zero.value /\ Bits(AtEntry(offset), 62, 2) = 0
    IN  IF IsRmm2 THEN Empty
        ELSE TLCEval([offset \in {o \in Array("exit_gic", 1 + Interface.listRegisters) : ~IsStray(o)} |->
                         Public(AtEntry(offset))])

\* @type: ($ipa, Int) => Str;
Hpfar(ipa, low) == IF ipa = NoIpa THEN Zero.value ELSE Hex(ipa.high, 31, ipa.page \div 256, 16 * (ipa.page % 256) + low)

\* A log's loads and stores move 64 bits, but do not say which fault they took.
\* @type: ($call, Str) => Str;
AccessSyndromes(call, kind) ==
    LET esr == IF call.name = "REALM_WRITE" THEN "0x93c98040" ELSE "0x93c98000"
        shown == And(esr, IF kind = "emulatable" THEN ShownForEmulation ELSE AlwaysShown)
    IN  OneOf({Hex(Bits(shown, 12, 20), 12, 0, Bits(shown, 0, 12) + status) : status \in 0..63})

\* Of an unprotected access that it may not emulate, it also sees IL (A4.3.4.3).
ShownWithLength == "0xfe001e3f"

\* An external abort has no address.
\* A4.3.4.2, A4.3.4.3
\* @type: ($call, $results, Str) => (Int -> Str);
AbortFields(call, results, kind) ==
    LET always == And(call.esr, AlwaysShown)
        more == And(call.esr, ShownForEmulation)
        offset == NumberWord(call.ipa.offset)
    IN  (At("hpfar") :> Hpfar(results.base, 0))
        @@ (At("esr") :> IF call.esr = "" THEN AccessSyndromes(call, kind)
                         ELSE IF results.base = NoIpa THEN always
                         ELSE IF kind = "emulatable" THEN more
                         ELSE IF kind = "unprotected" THEN SyndromeWithLength(And(call.esr, ShownWithLength), always)
                         ELSE always)
        @@ (At("far") :> IF results.base # NoIpa /\ kind = "emulatable" THEN offset ELSE Zero.value)
        @@ (At("exit_gprs") :> Get(results.shown, 0, Zero).value)

\* An exit has a call's arguments (A4.3.3), sanitised in a way that A4.3.7 does not give.
\* @type: ($call, Str -> Str, Int, Str) => (Int -> Str);
PsciArgument(call, args, n, register) ==
    LET count == CASE call.name \in {"CPU_ON", "CPU_SUSPEND"} -> 3 [] call.name = "AFFINITY_INFO" -> 2 [] OTHER -> 0
    IN  (At("exit_gprs") + 8 * n) :>
            IF n = 1 /\ "mpidr" \in DOMAIN args THEN args["mpidr"]
            ELSE IF n > count THEN Zero.value ELSE OneOf({Zero.value, args[register], Low(args[register], 32, FALSE)})

\* A4.3.4 to A4.3.10
\* @type: ($call, Str -> Str, $results, Str) => (Int -> Str);
ExitFields(call, args, results, abortKind) ==
    CASE results.exit \in {"IRQ", "FIQ"} -> Empty
      [] results.exit = "SERROR" -> At("esr") :> And(call.esr, "0xfd001e3f")
      [] results.exit = "RIPAS_CHANGE" ->
            (At("ripas_base") :> IpaWord(results.base)) @@ (At("ripas_top") :> IpaWord(results.top))
            @@ (At("ripas_value") :> ResultWord(results, "ripas"))
      [] results.exit = "VDEV_REQUEST" -> At("vdev_id") :> results.features
      [] results.exit = "DEV_MEM_MAP" ->
            (At("dev_mem_base") :> IpaWord(results.base)) @@ (At("dev_mem_top") :> IpaWord(results.top))
            @@ (At("dev_mem_pa") :> PaWord(results.granule)) @@ (At("vdev_id") :> Either(Zero.value, results.features))
      [] results.exit = "PSCI" ->
            (At("exit_gprs") :> OneOf({args["x0"], Low(args["x0"], 32, FALSE), And(args["x0"], "0xfffeffff")}))
            @@ PsciArgument(call, args, 1, "x1") @@ PsciArgument(call, args, 2, "x2") @@ PsciArgument(call, args, 3, "x3")
      [] results.exit = "HOST_CALL" ->
            \* It has 16 bits (B4.4.16), and the rest of its word should be zero.
            (At("imm") :> OneOf({Low(results.shown[0].value, width, FALSE) : width \in {16, 32}}))
            @@ TLCEval([offset \in Array("exit_gprs", 31) |->
                           results.shown[1 + (offset - At("exit_gprs")) \div 8].value])
      [] results.exit = "SYNC" ->
            IF results.fault THEN AbortFields(call, results, abortKind)
            ELSE IF call.name = "INSTRUCTION"
            THEN (At("esr") :> InstructionShown(call)[1]) @@ (At("exit_gprs") :> InstructionShown(call)[2])
            \* A page that the RMM wants reads as a translation fault. TF-RMM adds bits 11:8 of the address.
            ELSE (At("esr") :> Hex(9, 28, 0, 4 + results.level))
                 @@ (At("hpfar") :> Either(Hpfar(results.base, 0), Hpfar(results.base, results.base.offset \div 256)))

\* Lays out the record over what the run page held before. Any other word is zero (A4.3.1, B4.4.16).
\* @type: ($machine, $call, Str -> Str, $outcome) => $machine;
WithExitRecord(m, call, args, outcome) ==
    LET results == outcome.results
        run == IF call.name = "REC_ENTER" THEN call.buffer.granule ELSE RecOf(m, call).run
        fields == (At("exit_reason") :> NumberWord(Interface.codes[results.exit]))
                  @@ ExitFields(call, args, results, RecOf(outcome.next, call).abort.kind)
        written == {offset \in DOMAIN Contents(m, run) : offset >= Platform.exitOffset} \union FreeExitWords
        record == TLCEval([offset \in written \union DOMAIN fields |->
                              IF offset \in DOMAIN fields THEN Public(fields[offset])
                              ELSE IF offset \in FreeExitWords THEN FreeExitWord(offset) ELSE Zero])
    IN  IF results.exit = "" \/ results.exitLost THEN outcome.next ELSE StoredAll(outcome.next, run, record)
=============================================================================
