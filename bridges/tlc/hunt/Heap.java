/** Keeps a long hunt within its memory: kept states share their equal parts, and it tells when some must go. */
final class Heap {
    private static final long SIZE = Runtime.getRuntime().maxMemory();

    /** By id. A part that is pushed out is only shared less. */
    private final Datum[] parts = new Datum[1 << 17];
    private long leftForTables = SIZE / 3;

    /** Whether a table may grow by so many bytes. */
    boolean grants(long bytes) {
        boolean fits = bytes <= leftForTables;
        leftForTables -= fits ? bytes : 0;
        return fits;
    }

    /** It takes a collection to tell, so there is one only when the heap is nearly full. */
    static boolean isShort() {
        return used() > SIZE * 8 / 10 && isFullerThan(60);
    }

    static boolean isFullerThan(int percent) {
        System.gc();
        return used() > SIZE * percent / 100;
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Changes no value. */
    void pack(Trail last) {
        for (Trail trail = last; trail != null && !trail.isPacked; trail = trail.before) {
            trail.isPacked = true;
            share(trail.move.state);
            share(trail.move.label.values);
        }
    }

    private void share(Datum[] items) {
        for (int i = 0; i < items.length; i++) {
            Datum item = items[i];
            if (item instanceof Datum.Mapping || item instanceof Datum.Members) {
                int place = (int) (item.id >>> 20) & (parts.length - 1);
                if (parts[place] == null || parts[place].id != item.id) {
                    share(item instanceof Datum.Mapping ? item.mapping().values : item.items());
                    parts[place] = item;
                }
                items[i] = parts[place];
            }
        }
    }
}
