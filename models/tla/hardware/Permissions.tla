------------------------------ MODULE Permissions ------------------------------
(* What stage 1 lets EL0 do under PIE and POE, and what a GPC bypass window      *)
(* covers. models/sail has the full rules, and a test compares the two.          *)
EXTENDS Integers

\* A nibble of PIRE0_EL1 or PIR_EL1, as the letters r, w, x, and g for the guarded control stack.
\* @type: Int => Set(Str);
BaseRights(nibble) ==
    CASE nibble \in {1, 8} -> {"r"}
      [] nibble = 2 -> {"x"}
      [] nibble \in {3, 10} -> {"r", "x"}
      [] nibble \in {5, 12} -> {"r", "w"}
      [] nibble \in {6, 7, 14} -> {"r", "w", "x"}
      [] nibble = 9 -> {"r", "g"}
      [] OTHER -> {}

\* A nibble of POR_EL0.
\* @type: Int => Set(Str);
OverlayRights(nibble) ==
    IF nibble >= 8 THEN {}
    ELSE {right \in {"r", "x", "w"} : (nibble \div (CASE right = "r" -> 1 [] right = "x" -> 2 [] OTHER -> 4)) % 2 = 1}

\* @type: (Int, Int, Int, Bool) => Set(Str);
IndirectRights(pire0, pir, por, poe) ==
    LET base == BaseRights(pire0)
        clash == BaseRights(pir) \intersect {"x", "g"} # {} /\ base \intersect {"w", "g"} # {}
        overlaid == poe /\ pire0 < 8
        allowed == IF overlaid THEN base \intersect OverlayRights(por) ELSE base
        wxn == IF overlaid /\ "x" \in OverlayRights(por) THEN {"w"} ELSE {"x"}
    IN  IF clash THEN {} ELSE IF pire0 = 6 THEN allowed \ wxn ELSE allowed

\* With PIE off, the index's bits are UXN, PXN, DBM and AP[1] again. The page is taken to be dirty.
\* @type: (Int, Int, Bool) => Set(Str);
DirectRights(index, por, poe) ==
    LET base == (IF index % 2 = 1 THEN {"r", "w"} ELSE {}) \union (IF index < 8 THEN {"x"} ELSE {})
    IN  IF poe THEN base \intersect OverlayRights(por) ELSE base

\* Addresses are in gigabytes; `size` and `stride` are the fields of GPCBW_EL3.
NoStride == 16
\* @type: (Int, Int, Int, Int) => Bool;
InWindow(base, size, stride, address) == (address % 2 ^ (10 + stride)) \div 2 ^ size = base \div 2 ^ size
=============================================================================
