import java.util.function.LongPredicate;

/** Fingerprints, and how often each has come. Once it is full it forgets some, which only makes a search repeat itself. */
final class Prints {
    private static final int PROBES = 8;
    /** A slot's low bits are its count, which stops at the largest. */
    private static final long COUNT = (1 << 20) - 1;

    private final LongPredicate mayGrowBy;
    private int mostBits;
    private long[] table = new long[256];
    private int size;

    Prints(int mostBits) {
        this(mostBits, bytes -> true);
    }

    Prints(int mostBits, LongPredicate mayGrowBy) {
        this.mostBits = mostBits;
        this.mayGrowBy = mayGrowBy;
    }

    /** Whether it is new. */
    boolean add(long print) {
        int index = placeOf(print);
        if (holds(index, print)) {
            table[index] += (table[index] & COUNT) < COUNT ? 1 : 0;
            return false;
        }
        size += table[index] == 0 ? 1 : 0;
        table[index] = print & ~COUNT | 1;
        if (size > table.length / 3 && table.length < 1 << mostBits) {
            grow();
        }
        return true;
    }

    int count(long print) {
        int index = placeOf(print);
        return holds(index, print) ? (int) (table[index] & COUNT) : 0;
    }

    private boolean holds(int index, long print) {
        return table[index] != 0 && (table[index] ^ print) >>> 20 == 0;
    }

    /** Where it is, or else a free place, or else the one that it takes over. */
    private int placeOf(long print) {
        int home = (int) (print >>> 20);
        for (int i = 0; i < PROBES || table.length < 1 << mostBits; i++) {
            int index = (home + i) & (table.length - 1);
            if (table[index] == 0 || holds(index, print)) {
                return index;
            }
        }
        return home & (table.length - 1);
    }

    private void grow() {
        if (!mayGrowBy.test((long) Long.BYTES * table.length)) {
            mostBits = Integer.numberOfTrailingZeros(table.length);
            return;
        }
        long[] old = table;
        table = new long[2 * old.length];
        for (long slot : old) {
            if (slot != 0) {
                table[placeOf(slot)] = slot;
            }
        }
    }
}
