------------------------------- MODULE Hardware -------------------------------
(* What every model assumes of the machine. Steps are sequentially consistent. *)
EXTENDS Integers, Gpt, Tlb, Cache

Nobody == -1

\* @type: Str => $word;
Public(value) == [value |-> value, owner |-> Nobody]

Zero == Public("0x0")

\* A word that the interface leaves open, such as part of an attestation token.
Unspecified == Public("unspecified")

\* What the attacker writes, and what a Realm writes.
Foreign == Public("0xbad")
\* @type: Int => $word;
SecretOf(realm) == [value |-> "0x5ec2e7", owner |-> realm]
=============================================================================
