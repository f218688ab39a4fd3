import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** An immutable value of TLA+. Like TLC's states, two are taken for equal if their fingerprints are. */
abstract class Datum {
    static final Comparator<Datum> BY_ID = Comparator.comparingLong(datum -> datum.id);

    /** An integer's is itself, so sets and domains keep numbers in order. */
    final long id;

    Datum(long id) {
        this.id = id;
    }

    static long mix(long first, long second) {
        long z = (first * 0x9e3779b97f4a7c15L + second + 0x632be59bd9b4e019L) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 29)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 32);
    }

    /** As Arrays.binarySearch. */
    static int search(Datum[] sorted, long id) {
        int low = 0;
        for (int high = sorted.length - 1; low <= high; ) {
            int middle = (low + high) >>> 1;
            long here = sorted[middle].id;
            if (here == id) {
                return middle;
            } else if (here < id) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    /** With `count` items from `index` on replaced. */
    static Datum[] spliced(Datum[] items, int index, int count, Datum... instead) {
        Datum[] all = Arrays.copyOf(items, items.length - count + instead.length);
        System.arraycopy(instead, 0, all, index, instead.length);
        System.arraycopy(items, index + count, all, index + instead.length, items.length - index - count);
        return all;
    }

    String text() {
        throw new NoValue("a string is needed");
    }

    boolean isFunction() {
        return false;
    }

    Datum get(Datum key, Datum absent) {
        throw new NoValue("a function is needed");
    }

    final Datum at(Datum key) {
        Datum value = get(key, null);
        if (value == null) {
            throw new NoValue("a function is applied outside its domain");
        }
        return value;
    }

    int number() {
        throw new NoValue("a number is needed");
    }

    Datum[] items() {
        throw new NoValue("a set is needed");
    }

    boolean has(Datum member) {
        return search(items(), member.id) >= 0;
    }

    Mapping mapping() {
        throw new NoValue("a function is needed");
    }

    final boolean truth() {
        if (this != Word.TRUE && this != Word.FALSE) {
            throw new NoValue("a truth value is needed");
        }
        return this == Word.TRUE;
    }

    /** TLC would stop with an error here too. */
    static final class NoValue extends RuntimeException {
        private static final long serialVersionUID = 1;

        NoValue(String why) {
            super(why, null, false, false);
        }
    }

    /** Only TLC can evaluate this. */
    static final class Unsupported extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unsupported(String what) {
            super(what, null, false, false);
        }
    }

    static final class Num extends Datum {
        private static final Num[] SMALL = new Num[1024];

        static {
            Arrays.setAll(SMALL, n -> new Num(n - 128));
        }

        private Num(long value) {
            super(value);
        }

        static Num of(long value) {
            if (value != (int) value) {
                throw new NoValue("a number overflows");
            }
            return value >= -128 && value < SMALL.length - 128 ? SMALL[(int) value + 128] : new Num(value);
        }

        @Override
        int number() {
            return (int) id;
        }
    }

    static final class Word extends Datum {
        enum Kind { TRUTH, STRING, NAME, DIGEST }

        private static final Map<String, Word> STRINGS = new HashMap<>();
        static final Word TRUE = new Word("true", Kind.TRUTH);
        static final Word FALSE = new Word("false", Kind.TRUTH);

        final String text;
        final Kind kind;
        /** Equal for names that differ only in their trailing digits, and for all digests. */
        final long family;
        /** Whether some record has a field of this name. */
        boolean isField;

        Word(String text, Kind kind) {
            super(hash(text, kind == Kind.DIGEST ? Kind.STRING : kind));
            this.text = text;
            this.kind = kind;
            family = kind == Kind.NAME ? hash(text.replaceAll("\\d+$", ""), kind) : kind == Kind.DIGEST ? hash("", kind) : id;
        }

        private static long hash(String text, Kind kind) {
            long hash = kind.ordinal();
            for (int i = 0; i < text.length(); i++) {
                hash = mix(hash, text.charAt(i));
            }
            return mix(hash, -1);
        }

        static Word of(String text) {
            return STRINGS.computeIfAbsent(text, unseen -> new Word(text, Kind.STRING));
        }

        /** Not remembered, since a log has no end of words. */
        static Word passing(String text) {
            Word known = STRINGS.get(text);
            return known != null ? known : new Word(text, Kind.STRING);
        }

        static Word of(boolean truth) {
            return truth ? TRUE : FALSE;
        }

        @Override
        String text() {
            return text;
        }
    }

    static final class Members extends Datum {
        static final Members NONE = new Members(new Datum[0]);

        private final Datum[] items;

        /** They are sorted, and differ. */
        Members(Datum[] items) {
            super(sum(items));
            this.items = items;
        }

        private static long sum(Datum[] items) {
            long sum = 0x5851f42d4c957f2dL;
            for (Datum item : items) {
                sum += mix(0x2545f4914f6cdd1dL, item.id);
            }
            return sum;
        }

        /** Of the first `count`. The array is used up. */
        static Members of(Datum[] items, int count) {
            if (count > 1) {
                Arrays.sort(items, 0, count, BY_ID);
            }
            int kept = 0;
            for (int i = 0; i < count; i++) {
                if (kept == 0 || items[kept - 1].id != items[i].id) {
                    items[kept++] = items[i];
                }
            }
            return sorted(items, kept);
        }

        static Members sorted(Datum[] items, int count) {
            return count == 0 ? NONE : new Members(count == items.length ? items : Arrays.copyOf(items, count));
        }

        @Override
        Datum[] items() {
            return items;
        }
    }

    /** More numbers than any Members has, so none is equal to it. */
    static final class Span extends Datum {
        final int low;
        final int high;

        Span(int low, int high) {
            super(mix(mix(-2, low), high));
            this.low = low;
            this.high = high;
        }

        @Override
        boolean has(Datum member) {
            return low <= member.number() && member.number() <= high;
        }

        @Override
        Datum[] items() {
            throw new Unsupported("a set of over a million members");
        }
    }

    /** A function, a record or a sequence. */
    static final class Mapping extends Datum {
        private static final Datum[][] INDEXES = new Datum[64][];
        static final Mapping EMPTY = sequence();

        final Datum[] keys;
        final Datum[] values;

        /** The keys are sorted, and differ. */
        Mapping(Datum[] keys, Datum[] values) {
            this(keys, values, sum(keys, values));
        }

        private Mapping(Datum[] keys, Datum[] values, long id) {
            super(id);
            this.keys = keys;
            this.values = values;
        }

        private static long sum(Datum[] keys, Datum[] values) {
            long sum = 0x14057b7ef767814fL;
            for (int i = 0; i < keys.length; i++) {
                sum += mix(keys[i].id, values[i].id);
            }
            return sum;
        }

        static Mapping sequence(Datum... values) {
            Datum[] keys = values.length < INDEXES.length ? INDEXES[values.length] : null;
            if (keys == null) {
                Arrays.setAll(keys = new Datum[values.length], i -> Num.of(i + 1));
                if (values.length < INDEXES.length) {
                    INDEXES[values.length] = keys;
                }
            }
            return new Mapping(keys, values);
        }

        static Mapping unsorted(Datum[] keys, Datum[] values) {
            Datum[] sorted = keys.clone();
            Arrays.sort(sorted, BY_ID);
            Datum[] placed = new Datum[keys.length];
            for (int i = 0; i < keys.length; i++) {
                placed[search(sorted, keys[i].id)] = values[i];
            }
            return new Mapping(sorted, placed);
        }

        Mapping with(int index, Datum value) {
            if (values[index].id == value.id) {
                return this;
            }
            Datum[] changed = values.clone();
            changed[index] = value;
            return new Mapping(keys, changed, id - mix(keys[index].id, values[index].id) + mix(keys[index].id, value.id));
        }

        Mapping with(Datum key, Datum value) {
            int index = search(keys, key.id);
            return index >= 0 ? with(index, value)
                    : new Mapping(spliced(keys, -index - 1, 0, key), spliced(values, -index - 1, 0, value), id + mix(key.id, value.id));
        }

        Mapping without(Datum key) {
            int index = search(keys, key.id);
            return index < 0 ? this : new Mapping(spliced(keys, index, 1), spliced(values, index, 1), id - mix(key.id, values[index].id));
        }

        @Override
        Datum get(Datum key, Datum absent) {
            int index = search(keys, key.id);
            return index < 0 ? absent : values[index];
        }

        @Override
        boolean isFunction() {
            return true;
        }

        boolean isRecord() {
            for (Datum key : keys) {
                if (!(key instanceof Word && ((Word) key).isField)) {
                    return false;
                }
            }
            return true;
        }

        boolean isSequence() {
            return keys.length == 0 || (keys[0].id == 1 && keys[keys.length - 1].id == keys.length);
        }

        Datum[] elements() {
            if (!isSequence()) {
                throw new NoValue("a sequence is needed");
            }
            return values;
        }

        @Override
        Mapping mapping() {
            return this;
        }
    }
}
