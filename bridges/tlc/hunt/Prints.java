/** A set of fingerprints. Once it is full it forgets some, which only makes a search repeat itself. */
final class Prints {
    private static final int PROBES = 8;

    private final int mostBits;
    private long[] table = new long[256];
    private int size;

    Prints(int mostBits) {
        this.mostBits = mostBits;
    }

    /** Whether it is new. */
    boolean add(long print) {
        long wanted = print | 1;
        int home = (int) (print >>> 20);
        for (int i = 0; i < PROBES; i++) {
            int index = (home + i) & (table.length - 1);
            if (table[index] == wanted) {
                return false;
            }
            if (table[index] == 0) {
                table[index] = wanted;
                if (++size > table.length / 3 && table.length < 1 << mostBits) {
                    grow();
                }
                return true;
            }
        }
        table[home & (table.length - 1)] = wanted;
        return true;
    }

    boolean contains(long print) {
        for (int i = 0; i < PROBES; i++) {
            long held = table[((int) (print >>> 20) + i) & (table.length - 1)];
            if (held == 0 || held == (print | 1)) {
                return held != 0;
            }
        }
        return false;
    }

    private void grow() {
        long[] old = table;
        table = new long[2 * old.length];
        size = 0;
        for (long print : old) {
            if (print != 0) {
                add(print);
            }
        }
    }
}
