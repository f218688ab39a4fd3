------------------------------- MODULE El3Judge -------------------------------
(* Holds the events of one call to EL3 against `delegation`'s program. Further *)
(* invalidations and flushes are harmless, and allowed anywhere.               *)
EXTENDS Machine, El3, Words

CONSTANT
    \* The kinds of step that the log records. Any other is taken to have happened unseen.
    \* @type: Set(Str);
    Recorded

\* @typeAlias: el3Call = { granule: Int, todo: Seq($instruction), ok: Bool, valid: Bool };
\* @type: $el3Call;
NoEl3Call == [granule |-> NoGranule, todo |-> <<>>, ok |-> FALSE, valid |-> FALSE]

\* Calls do not overlap, so the check's result is known at the start.
\* @type: ($machine, Str, Str, $pa) => $el3Call;
El3Begun(m, world, direction, pa) ==
    LET ok == Transition(Gpi(m, pa.granule), world, direction).ok
        \* @type: $instruction => Bool;
        IsRecorded(instruction) == instruction.op \in Recorded
    IN  IF pa.offset # 0 \/ ~IsMemory(pa) THEN NoEl3Call
        ELSE [granule |-> pa.granule, ok |-> ok, valid |-> TRUE,
              todo |-> SelectSeq(IF ok THEN Program(world, direction) ELSE Locking \o Unlocking,
                                 IsRecorded)]

\* @type: ($el3Call, Str, Str, Str, Str) => Bool;
IsNextStep(call, op, space, paWord, sizeWord) ==
    LET pa == InParts(paWord)
        size == InParts(sizeWord)
        granule == Relocated(Pa(call.granule))
        borrow == IF granule.granule < pa.granule THEN 1 ELSE 0
        high == granule.high - pa.high - borrow
        low == granule.granule - pa.granule + borrow * 2 ^ 30
        covers == pa.offset = 0 /\ high >= 0 /\ (high < size.high \/ (high = size.high /\ low < size.granule))
    IN  /\ call.todo # <<>>
        /\ Head(call.todo) = [op |-> op, space |-> space]
        /\ op = "write" => pa = granule /\ size = Pa(1)
        /\ op \in {"invalidate", "flush"} => covers

\* An address that EL3 does not manage may be refused before the lock is taken, or after.
\* @type: ($el3Call, Str) => Bool;
IsHarmless(call, op) == op \in {"invalidate", "flush"} \/ (~call.valid /\ op \in {"lock", "unlock"})
=============================================================================
