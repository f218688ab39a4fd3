------------------------------ MODULE Registers ------------------------------
(* The general registers that carry no result: what a Realm and the Host may *)
(* find in them.                                                             *)
EXTENDS Answers

\* Those that each REC last had, if the log's Realms change theirs only by its stimuli.
\* @typeAlias: registers = Int -> (Int -> Str);
\* @type: ($registers, Int, Seq(Str)) => $registers;
WithShown(registers, rec, x) ==
    IF x = <<>> /\ Interface.keepsRegisters THEN registers
    ELSE IF Interface.keepsRegisters THEN Put(registers, rec, TLCEval([i \in 0..(Len(x) - 1) |-> x[i + 1]]))
    ELSE Drop(registers, rec)

\* The one through which a log's loads and stores go.
Transfer == 9

\* After a call that has succeeded.
\* @type: ($registers, $call, $results) => $registers;
RegistersAfter(registers, call, results) ==
    LET rec == call.rec.granule
        known == Get(registers, rec, Empty)
    IN
    CASE call.name = "REC_DESTROY" -> Drop(registers, rec)
      [] call.name \in {"REALM_READ", "REALM_WRITE"} /\ Transfer \in DOMAIN known -> Put(registers, rec, Drop(known, Transfer))
      \* A4.2.2
      [] results.exit = "PSCI" /\ rec \in DOMAIN registers -> Put(registers, rec, DropAll(known, 0..6))
      \* B4.3.7.3
      [] call.name = "PSCI_COMPLETE" -> Put(registers, rec, PutAll(known, 1..3, Zero.value))
      [] OTHER -> registers

(* A Realm finds its registers as it left them (A4.2.2): all, from x4 on after a  *)
(* call that is no RSI's, and from x17 on after one that is.                      *)
\* @type: ($registers, $call, $results, $allowed) => $allowed;
WithKeptRegisters(registers, call, results, allowed) ==
    LET known == Get(registers, call.rec.granule, Empty)
        first == IF allowed.keeps = KeepsAfterCall THEN 17
                 ELSE IF call.name \in {"REC_ENTER", "REALM_READ", "REALM_WRITE", "REALM_ABORT", "INSTRUCTION"} THEN 0 ELSE 4
    IN  IF ~results.runs \/ DOMAIN results.registers # {} THEN allowed
        ELSE [allowed EXCEPT !.kept = known, !.firstKept = first]

\* Firmware that keeps x4 upwards, as SMCCC has it, leaves the Host what it passed, which is `given`.
\* @type: (Seq(Str), $allowed) => $allowed;
WithHostRegisters(given, allowed) ==
    IF given = <<>> \/ allowed.answer # "return" THEN allowed
    ELSE [allowed EXCEPT !.keeps = HostKeepsRegisters,
                         !.kept = TLCEval([i \in 1..16 |-> IF i >= 4 /\ i < Len(given) THEN given[i + 1] ELSE Zero.value])]

\* An aborted store shows its register (A4.3.4.3), or only as much of it as it would have stored.
\* @type: ($registers, $call) => $call;
WithStoredWord(registers, call) ==
    LET known == Put(Get(registers, call.rec.granule, Empty), 31, Zero.value)
        source == Bits(call.esr, 16, 5)
    IN  IF call.name # "REALM_ABORT" \/ source \notin DOMAIN known THEN call
        ELSE [call EXCEPT !.word = Public(OneOf({Low(known[source], width, FALSE) :
                                                    width \in {8 * 2 ^ Bits(call.esr, 22, 2), IF Flag(call.esr, 15) THEN 64 ELSE 32, 64}}))]
=============================================================================
