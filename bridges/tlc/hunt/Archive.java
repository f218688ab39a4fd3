import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The trails that taught something, by tier. */
final class Archive {
    private static final int FEWEST = 50;

    /** How many trails a list of this ground may hold. */
    int capacity = 30_000;
    /** Those that are kept, and those whose steps have not been tried. */
    final List<List<Trail>> kept = new ArrayList<>();
    final List<List<Trail>> unexpanded = new ArrayList<>();
    private final Map<Long, Trail> shortest = new HashMap<>();
    private final SplittableRandom random;

    Archive(SplittableRandom random) {
        this.random = random;
        for (int tier = 0; tier < Ground.TIERS; tier++) {
            kept.add(new ArrayList<>());
            unexpanded.add(new ArrayList<>());
        }
    }

    /** Notes the trail if it is the shortest way yet to that change. */
    boolean isShortest(long change, Trail trail) {
        Trail best = shortest.get(change);
        if (best != null ? best.length <= trail.length : shortest.size() >= capacity) {
            return false;
        }
        shortest.put(change, trail);
        if (trail.records++ == 0) {
            kept.get(0).add(trail);
        }
        if (best != null && --best.records == 0) {
            kept.get(0).remove(best);
        }
        return true;
    }

    <T> void keep(List<T> items, T item) {
        if (items.size() < capacity) {
            items.add(item);
        } else {
            items.set(random.nextInt(items.size()), item);
        }
    }

    /** Forgets a random half of its longest list, and as much of the others as is beyond that. */
    void shed() {
        int longest = shortest.size();
        for (int tier = 0; tier < Ground.TIERS; tier++) {
            longest = Math.max(longest, Math.max(kept.get(tier).size(), unexpanded.get(tier).size()));
        }
        capacity = Math.max(FEWEST, Math.min(capacity, longest) / 2);
        List<Long> changes = new ArrayList<>(shortest.keySet());
        trim(changes);
        Map<Long, Trail> all = new HashMap<>(shortest);
        all.values().forEach(trail -> trail.records = 0);
        shortest.clear();
        kept.get(0).clear();
        changes.forEach(change -> isShortest(change, all.get(change)));
        kept.forEach(this::trim);
        unexpanded.forEach(this::trim);
    }

    void trim(List<?> items) {
        while (items.size() > capacity) {
            Collections.swap(items, random.nextInt(items.size()), items.size() - 1);
            items.remove(items.size() - 1);
        }
    }
}
