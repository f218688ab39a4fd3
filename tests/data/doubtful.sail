// One sound property, and three that `arch prove` must not pass.

struct Claim = { premise : bool, conclusion : bool }

function is_true(value : word, twin : bool) -> Claim =
  struct { premise = true, conclusion = fits(low_bits(value, 0x08), if twin then 0x07 else 0x08) }

function is_false_once(value : word, twin : bool) -> Claim =
  struct { premise = not(twin), conclusion = value != 0x0123_4567_89ab_cdef }

function is_vacuous(value : word, twin : bool) -> Claim =
  struct { premise = twin | (is_zero(value) & not(fits(value, 0x08))), conclusion = false }

function has_a_true_twin(value : word, twin : bool) -> Claim =
  struct { premise = is_zero(value), conclusion = fits(value, if twin then 0x07 else 0x08) }
