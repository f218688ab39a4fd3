--------------------------------- MODULE El3 ---------------------------------
(* The steps of a GPT transition, in the order of TF-A's gpt_delegate_pas and *)
(* gpt_undelegate_pas. `delegation` runs them against an attacker, and the    *)
(* judge holds a firmware's events against them.                              *)
EXTENDS Sequences, Safeguards

\* `space` is the GPI to write or to expect, or the address space to flush.
\* @typeAlias: instruction = { op: Str, space: Str };
El3Types == TRUE

\* @type: (Str, Str) => Seq($instruction);
Instruction(op, space) == <<[op |-> op, space |-> space]>>

\* @type: (Str, Seq($instruction)) => Seq($instruction);
Guarded(safeguard, instructions) == IF On(safeguard) THEN instructions ELSE <<>>

Locking == Guarded("gpt_lock", Instruction("lock", ""))
Unlocking == Guarded("gpt_lock", Instruction("unlock", ""))

\* @type: Str => Seq($instruction);
Delegating(world) ==
       Guarded("check_before_delegate", Instruction("check", "ns"))
    \o Guarded("flush_new_space_on_delegate", Instruction("flush", world))
    \o Instruction("write", world)
    \o Guarded("invalidate_on_delegate", Instruction("invalidate", ""))
    \o Guarded("flush_old_space_on_delegate", Instruction("flush", "ns"))

\* @type: Str => Seq($instruction);
Undelegating(world) ==
       Guarded("check_before_undelegate", Instruction("check", world))
    \o Guarded("no_access_first", Instruction("write", "none"))
    \o Guarded("invalidate_after_no_access", Instruction("invalidate", ""))
    \o Guarded("flush_old_space_on_undelegate", Instruction("flush", world))
    \o Guarded("flush_new_space_on_undelegate", Instruction("flush", "ns"))
    \o Instruction("write", "ns")
    \o Guarded("invalidate_on_undelegate", Instruction("invalidate", ""))

\* A failed "check" skips to Unlocking.
\* @type: (Str, Str) => Seq($instruction);
Program(world, direction) ==
    Locking \o (IF direction = "delegate" THEN Delegating(world) ELSE Undelegating(world))
            \o Unlocking
=============================================================================
