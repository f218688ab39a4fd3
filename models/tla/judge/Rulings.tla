-------------------------------- MODULE Rulings --------------------------------
(* The contract between a design and the tools, and the parts of a judge.        *)
(*                                                                               *)
(*   Boot              the machine at reset, as one value                        *)
(*   Outcome(m, call)  what comes of a call: at least `failed` and `next`        *)
(*   AddedCalls(m)     the calls that an extension adds to those of its base     *)
(*   Unread            what the judge knows before a log's first event           *)
(*   Judge(j, e)       its ruling on the exchange `e`                            *)
(*                                                                               *)
(* A manifest's [contract] replaces the first three for every tool at once. The  *)
(* base's own are then still there, as Reset and BaseOutcome.                    *)
EXTENDS Sparse

(* An exchange is a stimulus, with its `name`, `cpu` and `args`, and what was    *)
(* observed of it. `answer` is "return", "realm", "el3_return", or "" if nothing *)
(* followed, and `x` has its registers. `access` is the word read, "fault",      *)
(* "done" if no more is known, or "" if not even that. A Realm's call has `set`  *)
(* its registers, and so has one of the Host's that goes beyond x3. `pc` and     *)
(* `el1` are those with which a Realm runs.                                      *)
(*                                                                               *)
(* A ruling has the judge's `next` states, or is `refused`. `omitted` counts     *)
(* defined results that the log leaves out, and `open` what it shows but the     *)
(* model does not define. `why` may have {failed}, {got} and {expected} in it.   *)
(* @type: Set(a) => { refused: Str, why: Str, got: Str, expected: Str, failed: Set(Str),
                      outranked: Set(Str), omitted: Int, open: Int, next: Set(a) };
*)
RulingWith(next) ==
    [refused |-> "", why |-> "", got |-> "", expected |-> "", failed |-> {}, outranked |-> {},
     omitted |-> 0, open |-> 0, next |-> next]

Allowed(next) == RulingWith({next})
Wrong(why) == [RulingWith({}) EXCEPT !.refused = "answer", !.why = why]

\* The model has no words for this, so the log is undecided.
Doubted(why) == [RulingWith({}) EXCEPT !.refused = "doubt", !.why = why]

\* Whether an access did not fault, or a call returned 0.
\* @type: { access: Str, x: Seq(Str), a } => Bool;
WentThrough(e) == e.access # "fault" /\ (e.access # "" \/ e.x = <<>> \/ e.x[1] = "0x0")

(* Holds whether the firmware went through with a call against the conditions    *)
(* that `failed`. A refusal leads to `next`. One that the model allows only       *)
(* because hardware need not cache anything leaves the judge at `j`.             *)
OnOutcome(j, granted, failed, next, mayRefuse, success) ==
    IF granted /\ failed = {"impossible"} THEN Wrong("succeeds, but in the model it cannot happen now")
    ELSE IF granted /\ failed # {} THEN [Wrong("succeeds, but the model refuses it: {failed}") EXCEPT !.failed = failed]
    ELSE IF granted THEN success
    ELSE IF failed # {} THEN [Allowed(next) EXCEPT !.failed = failed]
    ELSE IF mayRefuse THEN [Allowed(j) EXCEPT !.failed = {"uncached"}]
    ELSE Wrong("is refused, but in the model it succeeds")

\* A call has succeeded, and must show a word; any, if that is "".
Showing(next, got, expected) ==
    IF got \in {"", "done"} THEN [Allowed(next) EXCEPT !.omitted = 1]
    ELSE IF expected = "" THEN [Allowed(next) EXCEPT !.open = 1]
    ELSE IF got = expected THEN Allowed(next)
    ELSE [Wrong("gives {got}, but the model has {expected}") EXCEPT !.got = got, !.expected = expected]

\* @type: Int => Str;
SmallWord(n) ==
    LET \* @type: Seq(Str);
        words == <<"0x0", "0x1", "0x2", "0x3", "0x4", "0x5", "0x6", "0x7", "0x8", "0x9">>
    IN  words[n + 1]

(* For a design's Try(m, call). A walk makes a call again in each new            *)
(* `situation`, never one that is `pointless`, and one that is `final` only if   *)
(* it is new; a refusal of that ends the walk.                                   *)
\* @type: ({ failed: Set(Str), next: a, b }, Seq(Str)) => { failed: Set(Str), next: a, situation: Seq(Str), pointless: Bool, final: Bool };
Attempt(outcome, situation) ==
    [failed |-> outcome.failed, next |-> outcome.next, situation |-> situation, pointless |-> FALSE, final |-> FALSE]
=============================================================================
