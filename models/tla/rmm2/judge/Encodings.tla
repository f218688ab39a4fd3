------------------------------- MODULE Encodings ------------------------------
(* From the registers, descriptors and lists of 2.0 to values. Where each field lies is the *)
(* edition's data, and an edition may replace any operator here.                            *)
EXTENDS Operations, Verdicts

\* @type: (Str, Str) => Int;
FieldOf(word, name) == Bits(word, Interface.bits[name][1], Interface.bits[name][2])

\* Of the feature registers, whose bits are numbered on from one to the next.
\* @type: Str => Int;
Offered(name) == LET at == Interface.bits[name] IN Bits(Offer.features[at[1] \div 64 + 1], at[1] % 64, at[2])

\* `pages` adjacent granules, which were described in blocks of `block`.
\* @typeAlias: run = { first: $pa, pages: Int, block: Int };
\* @type: $run;
NoRun == [first |-> NoPa, pages |-> 0, block |-> 1]

\* More than any memory has, and few enough to be added up.
Countless == 2 ^ 29

\* @type: (Int, Int) => Int;
PagesIn(count, size) == IF size = 3 /\ count > 3 THEN Countless ELSE count * Fanout ^ size

\* B4.4
\* @type: Str => $run;
Described(word) ==
    [first |-> AsPa(And(word, "0xffffffffff000")), block |-> Fanout ^ FieldOf(word, "block_size"),
     pages |-> PagesIn(FieldOf(word, "block_count"), FieldOf(word, "block_size"))]

\* @type: Str => Bool;
SaysDelegated(descriptor) == FieldOf(descriptor, "undelegated") = 0

\* @type: Str => Bool;
IsWellFormed(descriptor) ==
    FieldOf(descriptor, "reserved") = 0 /\ LET run == Described(descriptor) IN run.first.granule % run.block = 0

\* @type: (Seq($run), Seq($run)) => Seq($run);
Joined(left, right) ==
    LET last == left[Len(left)] IN
    IF left = <<>> \/ right = <<>> THEN left \o right
    ELSE IF right[1].first # [last.first EXCEPT !.granule = @ + last.pages] THEN left \o right
    ELSE SubSeq(left, 1, Len(left) - 1) \o <<[last EXCEPT !.pages = Least({@ + right[1].pages, Countless})]>> \o Tail(right)

\* Of the descriptors at these offsets of a page: adjacent ones joined, and empty ones left out.
RECURSIVE RunsAt(_, _, _)
\* @type: (Int -> $word, Int, Int) => Seq($run);
RunsAt(words, offset, count) ==
    LET run == Described(Get(words, offset, Zero).value)
        half == count \div 2
    IN  IF count > 1 THEN Joined(RunsAt(words, offset, half), RunsAt(words, offset + 8 * half, count - half))
        ELSE IF count = 1 /\ run.pages > 0 THEN <<run>> ELSE <<>>

\* @type: ($machine, $call) => Set(Str);
DescriptorsIn(m, call) == {Load(m, call.buffer.granule, call.buffer.offset + 8 * n).value : n \in 0..(ListLength(call) - 1)}

\* @type: ($machine, $call) => Seq($run);
RunsIn(m, call) == RunsAt(Contents(m, call.buffer.granule), call.buffer.offset, ListLength(call))

RECURSIVE Total(_)
\* @type: Seq($run) => Int;
Total(runs) ==
    LET half == Len(runs) \div 2 IN
    IF runs = <<>> THEN 0 ELSE IF half = 0 THEN runs[1].pages
    ELSE Least({Total(SubSeq(runs, 1, half)) + Total(SubSeq(runs, half + 1, Len(runs))), Countless})

\* Without so many pages of the first.
\* @type: (Seq($run), Int) => Seq($run);
Consumed(runs, pages) ==
    IF runs[1].pages <= pages THEN Tail(runs)
    ELSE <<[runs[1] EXCEPT !.pages = @ - pages, !.first = [@ EXCEPT !.granule = @ + pages]]>> \o Tail(runs)

\* @type: (Seq($run), Set(Int)) => Bool;
Covers(runs, granules) == \E i \in DOMAIN runs, g \in granules : (g - runs[i].first.granule) \in 0..(runs[i].pages - 1)

\* Without the granules of `run`, wherever they are. If one is missing, <<NoRun>>.
RECURSIVE Subtracted(_, _)
\* @type: (Seq($run), $run) => Seq($run);
Subtracted(runs, run) ==
    LET at == {i \in DOMAIN runs : runs[i].first.high = run.first.high /\ Covers(<<runs[i]>>, {run.first.granule})}
        found == runs[Least(at)]
        skipped == run.first.granule - found.first.granule
        pages == Least({found.pages - skipped, run.pages})
        parts == (IF skipped = 0 THEN <<>> ELSE <<[found EXCEPT !.pages = skipped]>>) \o Consumed(<<found>>, skipped + pages)
    IN  IF run.pages = 0 THEN runs ELSE IF at = {} THEN <<NoRun>>
        ELSE Subtracted(SubSeq(runs, 1, Least(at) - 1) \o parts \o SubSeq(runs, Least(at) + 1, Len(runs)),
                        [run EXCEPT !.pages = @ - pages, !.first = [@ EXCEPT !.granule = @ + pages]])

\* @type: (Seq($run), Int) => Set(Int);
FirstGranules(runs, count) ==
    UNION {Run(runs[i].first.granule, Least({runs[i].pages, count - Total(SubSeq(runs, 1, i - 1))})) : i \in DOMAIN runs}

\* B4.6.90: MemAttr and S2AP, which is encoded as in a table entry.
\* @type: (Str, Bool) => Int;
AttributesIn(flags, swapped) ==
    LET permissions == FieldOf(flags, "s2ap") % 4 IN
    4 * FieldOf(flags, "memattr") + 64 * IF swapped THEN permissions \div 2 + 2 * (permissions % 2) ELSE permissions

-------------------------------------------------------------------------------
(* What a firmware has chosen shows only in its answer, so a call's `args` have its first *)
(* results too, as "r0" to "r3", if the log has them.                                     *)

\* @type: ($task, Str) => Str;
Reply(task, register) == Get(task.args, register, "")

\* @type: ($task, Str) => Bool;
Says(task, status) == "r0" \in DOMAIN task.args /\ Bits(task.args["r0"], 0, 8) = Interface.codes[status] % 256

\* Of an answer that is INCOMPLETE (B4.3.2.1, B4.3.2.2).
\* @type: $task => $demand;
DemandIn(task) ==
    LET due == <<"continue", "donate", "reclaim", "">>[FieldOf(task.args["r0"], "due") + 1]
        plain == [Due(due) EXCEPT !.cancellable = FieldOf(task.args["r0"], "cancellable") = 1]
        size == FieldOf(task.args["r2"], "wanted_size")
    IN  IF due # "donate" THEN plain
        ELSE [plain EXCEPT !.pages = IF size > 1 THEN Countless ELSE PagesIn(FieldOf(task.args["r2"], "wanted_count"), size),
                           !.block = Fanout ^ size, !.contiguous = FieldOf(task.args["r2"], "wanted_contiguous") = 1,
                           !.delegated = FieldOf(task.args["r2"], "wanted_undelegated") = 0]

\* The bits of those two words that mean something.
DemandingStatus == "0x7ff"
DonationRequest == "0x3ffff"
===============================================================================
