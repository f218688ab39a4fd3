--------------------------------- MODULE Tlb ---------------------------------
(* A TLB over any table, for any agent that the key names.                    *)
(* Hardware may cache an entry at any time, without an access, and may drop   *)
(* it at any time. So a lookup may give the table's current value or any      *)
(* value that it has held since the last invalidation, and only those stale   *)
(* values are state. An invalidation is one step: the model assumes that no   *)
(* access completes after it with the old value (TF-A's advisory TFV-17 lists *)
(* cores on which one can).                                                   *)

\* The table no longer gives `value` for these keys, but a TLB still may.
\* @type: (Set({ key: a, value: b }), Set(a), b) => Set({ key: a, value: b });
Outdate(stale, keys, value) == stale \union {[key |-> key, value |-> value] : key \in keys}

\* @type: (Set({ key: a, value: b }), Set(a)) => Set({ key: a, value: b });
Invalidate(stale, keys) == {entry \in stale : entry.key \notin keys}

\* @type: (Set({ key: a, value: b }), a) => Set(b);
StaleValues(stale, key) == {entry.value : entry \in {e \in stale : e.key = key}}
=============================================================================
