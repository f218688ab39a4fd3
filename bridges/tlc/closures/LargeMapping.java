import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A function with many keys, as a B-tree, so that a change copies little of it. It has the id of the equal Mapping. */
final class LargeMapping extends Datum {
    /** Above a table's 512 entries, which are often read whole. */
    private static final int LARGEST_FLAT = 1024;
    private static final int WIDEST = 64;

    /** None is empty. */
    private final Datum[] parts;
    private final Datum[] firstKeys;

    private LargeMapping(Datum... parts) {
        super(sum(parts));
        this.parts = parts;
        firstKeys = new Datum[parts.length];
        for (int i = 0; i < parts.length; i++) {
            firstKeys[i] = parts[i] instanceof LargeMapping ? ((LargeMapping) parts[i]).firstKeys[0] : parts[i].mapping().keys[0];
        }
    }

    private static long sum(Datum[] parts) {
        long sum = Mapping.EMPTY.id;
        for (Datum part : parts) {
            sum += part.id - Mapping.EMPTY.id;
        }
        return sum;
    }

    static Datum put(Datum map, Datum key, Datum value) {
        Datum changed = within(map, key, value);
        return width(changed) > (changed instanceof LargeMapping ? WIDEST : LARGEST_FLAT) ? new LargeMapping(split(changed)) : changed;
    }

    static Datum drop(Datum map, Datum key) {
        return within(map, key, null);
    }

    /** A null value drops the key. The result may be too wide. */
    private static Datum within(Datum map, Datum key, Datum value) {
        if (!(map instanceof LargeMapping)) {
            return value == null ? map.mapping().without(key) : map.mapping().with(key, value);
        }
        Datum[] parts = ((LargeMapping) map).parts;
        int index = ((LargeMapping) map).indexOf(key);
        Datum changed = within(parts[index], key, value);
        Datum[] instead = width(changed) == 0 ? new Datum[0] : width(changed) > WIDEST ? split(changed) : new Datum[] {changed};
        Datum[] all = spliced(parts, index, 1, instead);
        return all.length == 0 ? Mapping.EMPTY : new LargeMapping(all);
    }

    private static int width(Datum map) {
        return map instanceof LargeMapping ? ((LargeMapping) map).parts.length : map.mapping().keys.length;
    }

    private static Datum[] split(Datum map) {
        int width = width(map);
        Datum[] pieces = new Datum[width / WIDEST + 1];
        for (int i = 0; i < pieces.length; i++) {
            int from = (int) ((long) width * i / pieces.length);
            int to = (int) ((long) width * (i + 1) / pieces.length);
            pieces[i] = map instanceof LargeMapping ? new LargeMapping(Arrays.copyOfRange(((LargeMapping) map).parts, from, to))
                    : new Mapping(Arrays.copyOfRange(map.mapping().keys, from, to), Arrays.copyOfRange(map.mapping().values, from, to));
        }
        return pieces;
    }

    private int indexOf(Datum key) {
        int index = search(firstKeys, key.id);
        return index >= 0 ? index : Math.max(-index - 2, 0);
    }

    @Override
    Datum get(Datum key, Datum absent) {
        return parts[indexOf(key)].get(key, absent);
    }

    @Override
    boolean isFunction() {
        return true;
    }

    @Override
    Mapping mapping() {
        List<Datum> keys = new ArrayList<>();
        List<Datum> values = new ArrayList<>();
        for (Datum part : parts) {
            Mapping flat = part.mapping();
            keys.addAll(Arrays.asList(flat.keys));
            values.addAll(Arrays.asList(flat.values));
        }
        return new Mapping(keys.toArray(new Datum[0]), values.toArray(new Datum[0]));
    }
}
