------------------------------ MODULE DenseTables ------------------------------
(* What the proof at every size reads in place of the compressed forms. Each is  *)
(* defined only where the tests below compare it with the real one, and Z3 shows *)
(* that no command uses it elsewhere.                                            *)
EXTENDS Geometry

\* @type: $entry => $table;
DenseUniform(entry) == TLCEval([i \in Indexes |-> entry])

\* @type: ($table, Int) => $entry;
DenseEntryOf(table, index) == table[index]

\* @type: ($table, Int, Int, $entry => $entry) => $table;
DenseRewritten(table, from, to, Change(_)) ==
    CASE from \in Indexes /\ to \in 0..Fanout ->
        TLCEval([i \in Indexes |-> IF from <= i /\ i < to THEN Change(table[i]) ELSE table[i]])

\* @type: $table => Bool;
IsTable(table) ==
    /\ DOMAIN table \subseteq Indexes /\ 0 \in DOMAIN table
    /\ \A i \in DOMAIN table \ {0} : table[i] # EntryOf(table, i - 1)

\* @type: $table => Bool;
IsDense(table) == DOMAIN table = Indexes

\* The same, but Z3 need not multiply two unknowns.
\* @type: $entry => $table;
UnfoldedBySize(entry) ==
    CASE entry.pages = 0 -> Unfolded([entry EXCEPT !.pages = 0])
      [] entry.pages = Span(2) -> Unfolded([entry EXCEPT !.pages = Span(2)])
      [] entry.pages = Span(1) -> Unfolded([entry EXCEPT !.pages = Span(1)])

\* A script is put together from pieces of 16, and a piece beyond its end has a negative length.
Lengths == -48..16

\* @type: (Int, Int => a) => Seq(a);
LongSequence(length, Item(_)) == CASE length \in Lengths -> TLCEval([i \in 1..length |-> Item(i)])

-------------------------------------------------------------------------------
\* TLC evaluates these before each proof, on every table of four entries that is made of three.

Samples == {Unassigned("EMPTY"), Unassigned("RAM"), TableEntry(0)}

\* @type: $table => $table;
Compressed(dense) == TLCEval([i \in {j \in Indexes : j = 0 \/ dense[j] # dense[j - 1]} |-> dense[i]])

\* @type: $table => Bool;
FormsAgree(dense) ==
    LET table == Compressed(dense) IN
    /\ IsDense(dense) /\ IsTable(table)
    /\ \A i \in Indexes : EntryOf(table, i) = DenseEntryOf(dense, i)
    /\ \A from \in Indexes, to \in 0..Fanout, change \in [Samples -> Samples] :
          Rewritten(table, from, to, LAMBDA entry : change[entry])
          = Compressed(DenseRewritten(dense, from, to, LAMBDA entry : change[entry]))
    \* What reads a table's keys takes either form.
    /\ HasLiveEntry(table) = HasLiveEntry(dense)
    /\ \A from \in Indexes, wanted \in SUBSET Samples :
          FirstWhere(table, from, LAMBDA entry : entry \in wanted) = FirstWhere(dense, from, LAMBDA entry : entry \in wanted)

TablesAgree ==
    /\ \A entry \in Samples : Uniform(entry) = Compressed(DenseUniform(entry))
    /\ \A pages \in {0, Span(2), Span(1)} :
          LET block == [Assigned(0, "RAM") EXCEPT !.pages = pages] IN Unfolded(block) = UnfoldedBySize(block)
    /\ \A dense \in [Indexes -> Samples] : FormsAgree(dense)

SequencesAgree == \A length \in Lengths : Sequence(length, LAMBDA n : n) = LongSequence(length, LAMBDA n : n)
=============================================================================
