import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The operators of TLA+, of its standard modules and of Toolkit.tla that evaluate all of their arguments. */
final class Builtins {
    private static final int LARGEST_SET = 1_000_000;
    private static final int FEW = 4;

    private Builtins() {}

    /** Null if there is none of this name. */
    static UnaryOperator<Datum> unary(String name) {
        switch (name) {
            case "DOMAIN":
                return f -> Datum.Members.sorted(f.mapping().keys, f.mapping().keys.length);
            case "UNION":
                return sets -> union(sets.items());
            case "SUBSET":
                return set -> subsets(set.items());
            case "-.":
                return n -> Datum.Num.of(-(long) n.number());
            case "Cardinality":
                return set -> Datum.Num.of(set.items().length);
            case "IsFiniteSet":
            case "SafeguardIsAsked":
            case "PrintT":
                return any -> Datum.Word.TRUE;
            case "Len":
                return s -> Datum.Num.of(s instanceof Datum.Word ? ((Datum.Word) s).text.length() : elements(s).length);
            case "Head":
                return s -> s.mapping().at(Datum.Num.of(1));
            case "Tail":
                return s -> subsequence(s, 2, elements(s).length == 0 ? 2 : elements(s).length);
            case "TLCEval":
            case "Canonical":
            case "AsRecord":
                return value -> value;
            case "ToString":
                return value -> new Datum.Word(Data.toTlc(value).toString(), Datum.Word.Kind.STRING);
            case "Digest":
                return value -> new Datum.Word(Long.toHexString(digest(value)), Datum.Word.Kind.DIGEST);
            case "Least":
                return set -> end(set.items(), 0);
            case "Greatest":
                return set -> end(set.items(), set.items().length - 1);
            default:
                return null;
        }
    }

    static BinaryOperator<Datum> binary(String name) {
        switch (name) {
            case "+":
                return (a, b) -> Datum.Num.of((long) a.number() + b.number());
            case "-":
                return (a, b) -> Datum.Num.of((long) a.number() - b.number());
            case "*":
                return (a, b) -> Datum.Num.of((long) a.number() * b.number());
            case "\\div":
                return (a, b) -> Datum.Num.of(Math.floorDiv(a.number(), divisor(b)));
            case "%":
                return (a, b) -> Datum.Num.of(Math.floorMod(a.number(), divisor(b)));
            case "^":
                return (a, b) -> power(a.number(), b.number());
            case "..":
                return (a, b) -> interval(a.number(), b.number());
            case "\\union":
                return (a, b) -> a.items().length == 0 ? b : b.items().length == 0 ? a : union(new Datum[] {a, b});
            case "\\o":
                return (a, b) -> a instanceof Datum.Word && b instanceof Datum.Word
                        ? new Datum.Word(((Datum.Word) a).text + ((Datum.Word) b).text, Datum.Word.Kind.STRING)
                        : joined(elements(a), elements(b));
            case "Append":
                return (s, item) -> joined(elements(s), item);
            case ":>":
                return (key, value) -> new Datum.Mapping(new Datum[] {key}, new Datum[] {value});
            case "@@":
                return (a, b) -> merged(a.mapping(), b);
            case "Print":
                return (said, value) -> value;
            case "Given":
                return (record, blank) -> given(record.mapping(), blank.mapping());
            case "$FcnApply":
                return (f, key) -> f.at(key);
            case "$SetOfFcns":
                return (from, to) -> functions(from.items(), repeated(to, from.items().length));
            default:
                return null;
        }
    }

    static long digest(Datum value) {
        return Datum.mix(value.id, 0);
    }

    static Datum[] elements(Datum sequence) {
        return sequence.mapping().elements();
    }

    static Datum subsequence(Datum sequence, int from, int to) {
        if (from <= to && (from < 1 || to > elements(sequence).length)) {
            throw new Datum.NoValue("a sequence is too short");
        }
        return Datum.Mapping.sequence(from > to ? new Datum[0] : Arrays.copyOfRange(elements(sequence), from - 1, to));
    }

    /** Each function that gives every key a member of that key's set. */
    static Datum functions(Datum[] keys, Datum[] sets) {
        long count = 1;
        for (Datum set : sets) {
            count = Math.min(count * set.items().length, LARGEST_SET + 1L);
        }
        Datum[] all = new Datum[sized(count)];
        for (int n = 0; n < all.length; n++) {
            Datum[] values = new Datum[keys.length];
            for (int i = 0, rest = n; i < values.length; rest /= sets[i++].items().length) {
                values[i] = sets[i].items()[rest % sets[i].items().length];
            }
            all[n] = new Datum.Mapping(keys, values);
        }
        return Datum.Members.of(all, all.length);
    }

    static int sized(long count) {
        if (count > LARGEST_SET) {
            throw new Datum.Unsupported("a set of over a million members");
        }
        return (int) Math.max(count, 0);
    }

    private static Datum[] repeated(Datum datum, int count) {
        Datum[] copies = new Datum[count];
        Arrays.fill(copies, datum);
        return copies;
    }

    private static Datum end(Datum[] numbers, int index) {
        if (numbers.length == 0) {
            throw new Datum.NoValue("an empty set has no least or greatest member");
        }
        return numbers[index];
    }

    private static int divisor(Datum number) {
        if (number.number() == 0) {
            throw new Datum.NoValue("a division by zero");
        }
        return number.number();
    }

    private static Datum power(int base, int exponent) {
        if (exponent < 0) {
            throw new Datum.NoValue("a negative exponent");
        }
        return Datum.Num.of(base == 2 && exponent < 32 ? 1L << exponent : (long) Math.pow(base, exponent));
    }

    static Datum interval(int low, int high) {
        if ((long) high - low >= LARGEST_SET) {
            return new Datum.Span(low, high);
        }
        Datum[] numbers = new Datum[sized((long) high - low + 1)];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = Datum.Num.of(low + i);
        }
        return Datum.Members.sorted(numbers, numbers.length);
    }

    private static Datum union(Datum[] sets) {
        int count = 0;
        for (Datum set : sets) {
            count += set.items().length;
        }
        Datum[] all = new Datum[count];
        for (Datum set : sets) {
            System.arraycopy(set.items(), 0, all, count -= set.items().length, set.items().length);
        }
        return Datum.Members.of(all, all.length);
    }

    private static Datum subsets(Datum[] items) {
        Datum[] all = new Datum[sized(1L << Math.min(items.length, 32))];
        for (int chosen = 0; chosen < all.length; chosen++) {
            Datum[] subset = new Datum[Integer.bitCount(chosen)];
            for (int i = 0, rest = chosen; rest != 0; rest &= rest - 1) {
                subset[i++] = items[Integer.numberOfTrailingZeros(rest)];
            }
            all[chosen] = Datum.Members.sorted(subset, subset.length);
        }
        return Datum.Members.of(all, all.length);
    }

    private static Datum joined(Datum[] first, Datum... second) {
        Datum[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return Datum.Mapping.sequence(both);
    }

    /** The function on its domain less these keys. */
    static Datum without(Datum function, Datum[] keys) {
        if (function instanceof LargeMapping || keys.length <= FEW) {
            Datum rest = function;
            for (Datum key : keys) {
                rest = LargeMapping.drop(rest, key);
            }
            return rest;
        }
        Datum.Mapping map = function.mapping();
        Datum[] kept = Arrays.stream(map.keys).filter(key -> Datum.search(keys, key.id) < 0).toArray(Datum[]::new);
        return new Datum.Mapping(kept, Arrays.stream(kept).map(map::at).toArray(Datum[]::new));
    }

    private static Datum merged(Datum.Mapping first, Datum second) {
        if (!(second instanceof LargeMapping) && first.keys.length != 1) {
            return zipped(first, second.mapping());
        }
        Datum both = second;
        for (int i = 0; i < first.keys.length; i++) {
            both = LargeMapping.put(both, first.keys[i], first.values[i]);
        }
        return both;
    }

    private static Datum zipped(Datum.Mapping first, Datum.Mapping second) {
        Datum[] keys = new Datum[first.keys.length + second.keys.length];
        Datum[] values = new Datum[keys.length];
        int count = 0;
        for (int a = 0, b = 0; a < first.keys.length || b < second.keys.length; count++) {
            boolean isFirst = b == second.keys.length || (a < first.keys.length && first.keys[a].id <= second.keys[b].id);
            keys[count] = isFirst ? first.keys[a] : second.keys[b];
            values[count] = isFirst ? first.values[a++] : second.values[b];
            b += b < second.keys.length && second.keys[b].id == keys[count].id ? 1 : 0;
        }
        return new Datum.Mapping(Arrays.copyOf(keys, count), Arrays.copyOf(values, count));
    }

    private static Datum given(Datum.Mapping record, Datum.Mapping blank) {
        Datum[] keys = new Datum[record.keys.length];
        Datum[] values = new Datum[keys.length];
        int count = 0;
        for (int i = 0; i < keys.length; i++) {
            Datum unset = record.keys == blank.keys ? blank.values[i] : blank.get(record.keys[i], null);
            if (unset == null || unset.id != record.values[i].id) {
                keys[count] = record.keys[i];
                values[count++] = record.values[i];
            }
        }
        return new Datum.Mapping(Arrays.copyOf(keys, count), Arrays.copyOf(values, count));
    }
}
