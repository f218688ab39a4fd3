------------------------------ MODULE AccessRules ------------------------------
(* Every rule here that abstracts the Sail model. `arch compare tla` holds each   *)
(* against it.                                                                    *)
EXTENDS Gpt, Permissions

\* @type: (Int, Int, Int, Set(Int)) => Set(Int);
Opened(base, size, stride, addresses) == {address \in addresses : InWindow(base, size, stride, address)}
=============================================================================
