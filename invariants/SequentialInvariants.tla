------------------------- MODULE SequentialInvariants -------------------------
(* For `rmm`, in addition to RmmInvariants.                                    *)
EXTENDS Rmm, RmmInvariants

OneOwner == OneOwnerApartFrom({})

RefusalChangesNothing == ~refusalChanged

WholePagesOnly == ~tookPartOfPage

RipasAsAsked == "RIPAS" \notin brokenWishes

AllIsMeasured == "measurement" \notin brokenWishes

PowerAsAsked == "power" \notin brokenWishes

RegistersAsAsked == "registers" \notin brokenWishes

RequestsAreRecorded == "records" \notin brokenWishes
=============================================================================
