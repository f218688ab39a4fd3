-------------------------------- MODULE Cache --------------------------------
(* One memory location behind a write-back cache. The cache is coherent among *)
(* CPUs, but a line is tagged with its address space: the location can have a *)
(* line in each, and they meet only in memory. Encryption is not assumed.     *)
EXTENDS Sparse

(* `owner` is a label that no command reads: the Realm that wrote the word.   *)
\* @typeAlias: word = { value: Str, owner: Int };
\* @typeAlias: location = { memory: $word, lines: Str -> { word: $word, dirty: Bool } };
CacheTypes == TRUE

\* @type: $word => $location;
Uncached(word) == [memory |-> word, lines |-> Empty]

\* @type: ($location, Str) => $word;
CachedRead(location, pas) ==
    IF pas \in DOMAIN location.lines THEN location.lines[pas].word ELSE location.memory

\* @type: ($location, Str, $word) => $location;
CachedWrite(location, pas, word) ==
    [location EXCEPT !.lines = Put(@, pas, [word |-> word, dirty |-> TRUE])]

\* A speculative fill. As TF-A does, we assume that the GPT does not stop one.
\* @type: ($location, Str) => $location;
Prefetched(location, pas) ==
    [location EXCEPT !.lines = Put(@, pas, [word |-> location.memory, dirty |-> FALSE])]

\* An eviction, or a clean and invalidate. A write-back is not checked against the GPT.
\* @type: ($location, Str) => $location;
Flushed(location, pas) ==
    IF pas \notin DOMAIN location.lines THEN location
    ELSE [memory |-> IF location.lines[pas].dirty THEN location.lines[pas].word
                     ELSE location.memory,
          lines |-> Drop(location.lines, pas)]
=============================================================================
