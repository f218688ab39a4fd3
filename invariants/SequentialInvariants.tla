------------------------- MODULE SequentialInvariants -------------------------
(* For `rmm`, in addition to RmmInvariants.                                    *)
EXTENDS Rmm

OneOwner == OneOwnerApartFrom({})

RefusalChangesNothing == ~refusalChanged

WholePagesOnly == ~tookPartOfPage
=============================================================================
