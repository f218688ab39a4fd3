import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * A state taken apart into facts, each a path and the value at its end. A fact is also taken with its names left
 * out, so that the same thing about another granule is not news; and by each object that it is about.
 */
final class Facts {
    private static final int DEEPEST = 16;
    /** Beyond this, only a number's magnitude is a fact, since some count without end. */
    private static final int LARGEST_EXACT = 64;
    private static final int NUMERALS_PER_PATH = 4;
    private static final int SHAPES_PER_PATH = 16;

    /** Sorted, and each once. */
    final long[] named;
    final long[] nameless;
    /** Equal for states that differ only in their names, and seldom for others. */
    final long print;

    private final Variety variety;
    private Datum[] objects = new Datum[64];
    private long[] roles = new long[64];
    private int roleCount;
    private long[] withNames = new long[128];
    private long[] withoutNames = new long[128];
    private int count;
    private final Datum[] along = new Datum[DEEPEST];
    /** A hash table of the names, and all that is known of each. */
    private Datum[] coloured;
    private long[] colours;
    /** Each role as its object has it. */
    private long[] held;

    /** The parts of states that have had more than one value. A fact about any other tells no two states apart. */
    static final class Variety {
        private final Prints paths = new Prints(18);
        private final Prints facts = new Prints(20);
        private final Prints varied = new Prints(18);
        private final Prints exact = new Prints(20);

        /** One value for all but the first few at a path, or each new nonce and count would be news. */
        long lumped(long path, long value, int most) {
            boolean isExact = exact.count(Datum.mix(path, value)) > 0;
            if (!isExact && exact.count(path) < most) {
                exact.add(path);
                isExact = exact.add(Datum.mix(path, value));
            }
            return isExact ? value : path;
        }

        boolean has(long path, long fact) {
            if (varied.count(path) > 0) {
                return true;
            }
            return facts.add(fact) && (paths.add(path) || varied.add(path));
        }
    }

    Facts(Datum[] state, boolean[] ignored, Variety variety) {
        this.variety = variety;
        for (int i = 0; i < state.length; i++) {
            if (!ignored[i]) {
                walk(state[i], i, i, 0);
            }
        }
        named = distinct(withNames, count);
        nameless = distinct(withoutNames, count);
        withNames = withoutNames = null;
        long sum = 0;
        for (int i = 0; i < state.length; i++) {
            sum += ignored[i] ? 0 : Datum.mix(i, coloured(state[i]));
        }
        print = sum;
    }

    private static long[] distinct(long[] prints, int count) {
        Arrays.sort(prints, 0, count);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (kept == 0 || prints[kept - 1] != prints[i]) {
                prints[kept++] = prints[i];
            }
        }
        return Arrays.copyOf(prints, kept);
    }

    static boolean isName(Datum datum) {
        return datum instanceof Datum.Word && ((Datum.Word) datum).kind == Datum.Word.Kind.NAME;
    }

    private static boolean isScalar(Datum datum) {
        return datum instanceof Datum.Word || datum instanceof Datum.Num;
    }

    static boolean isNumeral(Datum datum) {
        return datum instanceof Datum.Num || (datum instanceof Datum.Word && !datum.text().isEmpty() && Character.isDigit(datum.text().charAt(0)));
    }

    private static long exact(Datum datum) {
        if (datum instanceof Datum.Num) {
            return datum.id > LARGEST_EXACT ? -Long.numberOfLeadingZeros(datum.id) * 1_000_003L : datum.id;
        }
        return isName(datum) ? datum.id : ((Datum.Word) datum).family;
    }

    private static long family(Datum datum) {
        return datum instanceof Datum.Word ? ((Datum.Word) datum).family : exact(datum);
    }

    private void walk(Datum datum, long path, long plainPath, int depth) {
        if (isScalar(datum)) {
            along[depth] = datum;
            if (isName(datum) || variety.has(plainPath, Datum.mix(plainPath, family(datum)))) {
                long plain = isNumeral(datum) ? variety.lumped(plainPath, family(datum), NUMERALS_PER_PATH) : family(datum);
                fact(Datum.mix(path, exact(datum)), Datum.mix(plainPath, plain), isName(datum) ? depth + 1 : depth);
            }
        } else if (datum instanceof Datum.Members) {
            Datum[] items = datum.items();
            fact(Datum.mix(path, ~Math.min(items.length, 3)), Datum.mix(plainPath, ~Math.min(items.length, 3)), depth);
            for (Datum item : items) {
                if (!isScalar(item)) {
                    long shape = shape(item);
                    fact(Datum.mix(path, shape), Datum.mix(plainPath, variety.lumped(plainPath, shape, SHAPES_PER_PATH)), depth);
                }
                walk(item, path + 1, plainPath + 1, depth);
            }
        } else {
            Datum.Mapping map = datum.mapping();
            if ((map.keys.length == 0 || !isField(map.keys[0])) && variety.has(~plainPath, Datum.mix(plainPath, ~map.keys.length))) {
                fact(Datum.mix(path, ~map.keys.length), Datum.mix(plainPath, ~Math.min(map.keys.length, 3)), depth);
            }
            for (int i = 0; i < map.keys.length; i++) {
                Datum key = map.keys[i];
                boolean isObject = !isField(key) && depth < DEEPEST - 2;
                along[depth] = key;
                long plainKey = isScalar(key) ? family(key) : shape(key);
                walk(map.values[i], Datum.mix(path, key.id), Datum.mix(plainPath, plainKey), isObject ? depth + 1 : depth);
            }
        }
    }

    static boolean isField(Datum key) {
        return key instanceof Datum.Word && ((Datum.Word) key).isField;
    }

    private void fact(long withName, long plain, int depth) {
        // That a name comes twice in it is a fact too.
        long pattern = plain;
        for (int i = 1; i < depth; i++) {
            pattern += along[i].id == along[0].id ? i : 0;
        }
        if (count == withNames.length) {
            withNames = Arrays.copyOf(withNames, 2 * count);
            withoutNames = Arrays.copyOf(withoutNames, 2 * count);
        }
        withNames[count] = withName;
        withoutNames[count++] = pattern;
        for (int i = 0; i < depth; i++) {
            if (i == 0 || isName(along[i])) {
                if (roleCount == roles.length) {
                    roles = Arrays.copyOf(roles, 2 * roleCount);
                    objects = Arrays.copyOf(objects, 2 * roleCount);
                }
                objects[roleCount] = along[i];
                roles[roleCount++] = Datum.mix(pattern, i);
            }
        }
    }

    /** A value's fingerprint with its names left out. */
    private static long shape(Datum datum) {
        if (isScalar(datum)) {
            return family(datum);
        }
        long sum = 0;
        Datum[] keys = datum instanceof Datum.Members ? datum.items() : datum.mapping().keys;
        for (int i = 0; i < keys.length; i++) {
            sum += Datum.mix(shape(keys[i]), datum instanceof Datum.Members ? 1 : shape(datum.mapping().values[i]));
        }
        return sum;
    }

    /** A value's fingerprint with each name replaced by all that is known of it. */
    private long coloured(Datum datum) {
        if (isScalar(datum)) {
            return isName(datum) ? colourOf(datum) : datum instanceof Datum.Num ? datum.id : family(datum);
        }
        long sum = datum instanceof Datum.Members ? 1 : 2;
        Datum[] keys = datum instanceof Datum.Members ? datum.items() : datum.mapping().keys;
        for (int i = 0; i < keys.length; i++) {
            sum += Datum.mix(coloured(keys[i]), datum instanceof Datum.Members ? 1 : coloured(datum.mapping().values[i]));
        }
        return sum;
    }

    private long colourOf(Datum name) {
        if (colours == null) {
            colours = new long[256];
            coloured = new Datum[256];
            for (int i = 0; i < roleCount; i++) {
                if (isName(objects[i])) {
                    colours[placeOf(objects[i])] += roles[i];
                }
            }
        }
        return colours[placeOf(name)];
    }

    private int placeOf(Datum name) {
        int place = (int) name.id & 255;
        for (int tries = 0; tries < 255 && coloured[place] != null && coloured[place] != name; tries++) {
            place = (place + 1) & 255;
        }
        coloured[place] = name;
        return place;
    }

    private boolean has(Datum object, long role) {
        if (held == null) {
            held = new long[roleCount];
            Arrays.setAll(held, i -> roles[i] + objects[i].id);
            Arrays.sort(held);
        }
        return Arrays.binarySearch(held, role + object.id) >= 0;
    }

    /** Each two facts about one object of which `before` lacks one. */
    void eachFreshPair(Facts before, LongConsumer noted) {
        for (int i = 0; i < roleCount; i++) {
            if (before == null || !before.has(objects[i], roles[i])) {
                for (int j = 0; j < roleCount; j++) {
                    if (objects[j].id == objects[i].id) {
                        noted.accept(Datum.mix(roles[i] + roles[j], 0));
                    }
                }
            }
        }
    }

    /** Notes each two of these facts of which `before` lacks one, or with `alone` each by itself. Gives how many are new. */
    static int note(long[] facts, long[] before, Prints known, boolean alone) {
        int fresh = 0;
        for (long fact : facts) {
            if (before == null || Arrays.binarySearch(before, fact) < 0) {
                fresh += known.add(fact) ? 1 : 0;
                for (int j = 0; !alone && j < facts.length; j++) {
                    fresh += known.add(Datum.mix(fact + facts[j], 0)) ? 1 : 0;
                }
            }
        }
        return fresh;
    }
}
