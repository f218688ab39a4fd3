-------------------------------- MODULE Words --------------------------------
(* 64-bit values are lower-case hex strings, because TLC's integers have 32   *)
(* bits. bridges/tlc/Words.java supplies the primitives.                      *)
EXTENDS Addresses

CONSTANT
    (* A granule's number has 30 bits. Gigabytes of memory above that change    *)
    (* places with unused ones below, and each swap is listed both ways.        *)
    \* @type: Set({ from: Int, count: Int, to: Int });
    Relocations

\* Bits low+width-1 : low, for a width of at most 30.
\* @type: (Str, Int, Int) => Int;
Bits(word, low, width) == CHOOSE n \in Nat : TRUE

\* The word high * 2^shift + middle * 2^12 + low, in two's complement.
\* @type: (Int, Int, Int, Int) => Str;
Hex(high, shift, middle, low) == CHOOSE word \in STRING : TRUE

\* @type: (Str, Str) => Str;
And(word, mask) == CHOOSE result \in STRING : TRUE

\* @type: Set(Str) => Str;
Or(words) == CHOOSE result \in STRING : TRUE

\* The low `width` bits, extended with zeros or with their sign.
\* @type: (Str, Int, Bool) => Str;
Low(word, width, signed) == CHOOSE result \in STRING : TRUE

\* A word that may have any of these values, written "0x0|0x40".
\* @type: Set(Str) => Str;
OneOf(words) == CHOOSE result \in STRING : TRUE

\* @type: (Str, Str) => Str;
Either(first, second) == OneOf({first, second})

\* Any word that agrees with `word` in the bits of `mask`.
\* @type: (Str, Str) => Str;
Masked(word, mask) == CHOOSE result \in STRING : TRUE

\* "NAME.n". Apalache cannot join strings.
\* @type: (Str, Int) => Str;
PartOf(name, n) == CHOOSE result \in STRING : TRUE

\* Whether a part of `old` shows in `word`: a half, or every byte of `word` that is not zero.
\* @type: (Str, Str) => Bool;
Recalls(word, old) == CHOOSE result \in BOOLEAN : TRUE

\* Values that a word may have only under an allowance.
\* @type: (Str, Str) => Str;
Excused(allowance, word) == CHOOSE result \in STRING : TRUE

Never == "never"

(* What it takes for `word` to be one of the values of `allowed`: "", an       *)
(* allowance, or Never. An unspecified word has every value.                   *)
\* @type: (Str, Str) => Str;
Excuse(allowed, word) == CHOOSE result \in STRING : TRUE

\* Whether it has one value.
\* @type: Str => Bool;
IsKnown(word) == CHOOSE result \in BOOLEAN : TRUE

(* The eight words of the SHA-256 (0), SHA-512 (1) or SHA-384 (2) of `size`     *)
(* bytes, which are zero but for these words at their offsets. Empty if a word  *)
(* is not known.                                                                *)
\* @type: (Int, Int, Int -> Str) => (Int -> Str);
Sha(algorithm, size, words) == CHOOSE digest \in [0..7 -> STRING] : TRUE

Huge == 2 ^ 30

\* The low `width` bits, up to 32. Whatever is too big for TLC is out of every range.
\* @type: (Str, Int) => Int;
Unsigned(word, width) ==
    IF width <= 30 THEN Bits(word, 0, width)
    ELSE IF Bits(word, 30, width - 30) = 0 THEN Bits(word, 0, 30) ELSE Huge

\* @type: Str => Int;
Signed(word) ==
    LET upper == {Bits(word, 30, 17), Bits(word, 47, 17)}
    IN  IF upper = {0} THEN Bits(word, 0, 30)
        ELSE IF upper = {2 ^ 17 - 1} THEN Bits(word, 0, 30) - Huge ELSE Huge

\* @type: (Str, Int) => Bool;
Flag(word, bit) == Bits(word, bit, 1) = 1

\* @type: Str => $pa;
InParts(word) == [high |-> Bits(word, 42, 22), granule |-> Bits(word, 12, 30), offset |-> Bits(word, 0, 12)]

\* @type: $pa => $pa;
Relocated(pa) ==
    LET gigabyte == pa.high * 2 ^ 12 + pa.granule \div 2 ^ 18
        moves == {move \in Relocations : ~Needs52Bits(pa) /\ gigabyte - move.from \in 0..(move.count - 1)}
        to == CHOOSE place \in {move.to + gigabyte - move.from : move \in moves} : TRUE
    IN  IF moves = {} THEN pa
        ELSE [pa EXCEPT !.high = to \div 2 ^ 12, !.granule = (to % 2 ^ 12) * 2 ^ 18 + (@ % 2 ^ 18)]

\* @type: Str => $pa;
AsPa(word) == Relocated(InParts(word))

\* @type: Str => $ipa;
AsIpa(word) == [high |-> Bits(word, 39, 25), page |-> Bits(word, 12, 27), offset |-> Bits(word, 0, 12)]

\* @type: Int => Str;
NumberWord(n) == Hex(0, 0, 0, n)

\* @type: $pa => Str;
PaWord(pa) == LET real == Relocated(pa) IN Hex(real.high, 42, real.granule, real.offset)

\* @type: $ipa => Str;
IpaWord(ipa) == Hex(ipa.high, 39, ipa.page, ipa.offset)
=============================================================================
