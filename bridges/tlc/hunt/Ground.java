import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** A model under one set of bounds, with what the searches have learnt of it and the states that taught it. */
final class Ground {
    static final String DEADLOCK = "Deadlock";
    /** How new a state was: by a branch, or a shortest way to a change; by two facts about one object, or a named one; by any two. */
    static final int TIERS = 3;
    private static final int MOST_STARTS = 2_000;
    private static final int LONGEST_SET_UP = 1_000;

    /** Ends a search. */
    static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1;
        final transient Trail trail;

        Found(Trail trail) {
            super(null, null, false, false);
            this.trail = trail;
        }
    }

    /** A state that was seen, with its facts. */
    static final class Sighting {
        final Trail trail;
        final Facts facts;
        /** TIERS if it taught nothing. */
        int tier = TIERS;

        Sighting(Trail trail, Facts facts) {
            this.trail = trail;
            this.facts = facts;
        }
    }

    /** Among those of the brief. */
    final int index;
    final Machine machine;
    final Selection selection;
    final SplittableRandom random;
    private final Brief brief;
    private final boolean[] counters;

    final List<Trail> starts = new ArrayList<>();
    final List<List<Machine.Move>> scripts = new ArrayList<>();
    /** Those that have changed a state. */
    final Set<Datum> kinds = new LinkedHashSet<>();
    /** Those that a CPU has taken from a start, and so begin an operation. */
    final Set<Datum> openers = new LinkedHashSet<>();
    final Archive archive;
    final Heap heap;
    /** Trails to where only the bookkeeping is wrong. */
    final List<Trail> suspects = new ArrayList<>();
    /** The first that led to something with no value. */
    Trail faulty;
    long states;
    int deepest;

    /** In how many states every kind of step was tried, and in how many of them each was possible. */
    private int expansions;
    private final Map<Datum, Integer> offers = new HashMap<>();
    private final Map<Long, Integer> made = new HashMap<>();
    private final Facts.Variety variety = new Facts.Variety();
    private final Prints seen;
    private final Frontier frontier;
    private final Prints pairs;

    Ground(int index, Machine machine, Selection selection, SplittableRandom random, Brief brief, Set<String> counters, Heap heap) {
        this.index = index;
        this.machine = machine;
        this.selection = selection;
        this.random = random;
        this.brief = brief;
        this.heap = heap;
        seen = new Prints(23, heap::grants);
        pairs = new Prints(22, heap::grants);
        archive = new Archive(random);
        frontier = new Frontier(random, archive, new Prints(21, heap::grants));
        this.counters = selection.counters = new boolean[machine.variables().size()];
        for (int i = 0; i < this.counters.length; i++) {
            this.counters[i] = counters.contains(machine.variables().get(i));
        }
    }

    <T> T any(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    /** A state to go on from. */
    Trail somewhere() {
        if (!suspects.isEmpty() && random.nextBoolean()) {
            return shorter(suspects);
        }
        if (!frontier.isEmpty() && random.nextBoolean()) {
            return frontier.remote();
        }
        int place = random.nextInt(8);
        List<Trail> trails = place == 0 ? starts : archive.kept.get(place < 4 ? 0 : place < 7 ? 1 : 2);
        return shorter(trails.isEmpty() ? starts : trails);
    }

    /** A long trail has often used up what an attack needs. */
    private Trail shorter(List<Trail> trails) {
        Trail first = any(trails);
        Trail second = any(trails);
        return first.length <= second.length ? first : second;
    }

    /** Follows each set-up to its end. */
    void prepare() {
        List<Machine.Move> initial = machine.initial();
        for (int i = 0; i < Math.min(initial.size(), MOST_STARTS); i++) {
            Trail trail = new Trail(null, initial.size() > MOST_STARTS ? any(initial) : initial.get(i));
            List<Machine.Move> script = new ArrayList<>();
            while (script.size() < LONGEST_SET_UP) {
                check(trail);
                List<Machine.Move> moves = movesFrom(trail, selection.of(null, 1));
                if (moves.isEmpty() || !moves.stream().allMatch(Machine.Move::isSetUp)) {
                    break;
                }
                trail = new Trail(trail, moves.get(0));
                script.add(trail.move);
            }
            starts.add(trail);
            if (!script.isEmpty()) {
                scripts.add(script);
            }
            Sighting start = sight(trail);
            seen.add(start.facts.print);
            note(start, null, true);
        }
    }

    Sighting sight(Trail trail) {
        return new Sighting(trail, factsOf(trail));
    }

    Facts factsOf(Trail trail) {
        return new Facts(trail.move.state, counters, variety);
    }

    List<Machine.Move> movesFrom(Trail trail, Selection chosen) {
        List<Machine.Move> moves = machine.movesFrom(trail.move.state, chosen);
        if (chosen.kinds == null && moves.stream().noneMatch(Machine.Move::isSetUp)) {
            expansions++;
            moves.stream().map(move -> move.kind).distinct().forEach(kind -> offers.merge(kind, 1, Integer::sum));
        }
        faulty = faulty == null && chosen.hadError ? trail : faulty;
        if (!chosen.hadStep && chosen.kinds == null && brief.deadlock && isDeadlocked(trail)) {
            trail.broken = DEADLOCK;
            throw new Found(trail);
        }
        return moves;
    }

    /** The steps of its kind. For the same call `exactly`, only those nearest to it, if there are any. */
    List<Machine.Move> movesLike(Trail trail, Machine.Move model, boolean exactly, int breadth) {
        List<Machine.Move> moves = movesFrom(trail, selection.like(model, exactly, breadth));
        return moves.isEmpty() && selection.hasFollowed ? movesFrom(trail, selection.like(model, false, breadth)) : moves;
    }

    /** Near 1 for a kind of step that is seldom possible, and near 0 for one that always is. */
    double rarity(Datum kind) {
        return Math.pow(1 - offers.getOrDefault(kind, 0) / (1.2 * expansions + 1), 2);
    }

    /** Leaves out most calls of a kind that has many, once they have often been made. */
    List<Machine.Move> thinned(List<Machine.Move> moves) {
        Map<Datum, Integer> alike = new HashMap<>();
        moves.forEach(move -> alike.merge(move.kind, 1, Integer::sum));
        List<Machine.Move> chosen = new ArrayList<>();
        for (Machine.Move move : moves) {
            double share = (0.3 + 3 * rarity(move.kind)) / alike.get(move.kind);
            if (random.nextDouble() < share + 4.0 / (4 + made.getOrDefault(move.call(), 0))) {
                made.merge(move.call(), 1, Integer::sum);
                chosen.add(move);
            }
        }
        return chosen;
    }

    boolean isDeadlocked(Trail trail) {
        machine.movesFrom(trail.move.state, selection.whole());
        return !selection.hadStep && !selection.hadError;
    }

    /** Takes a step. The state that it reaches is checked, and kept if it teaches something. */
    Sighting follow(Sighting from, Machine.Move move) {
        Trail trail = new Trail(from.trail, move);
        Sighting sighting = sight(trail);
        Operator.calls += sighting.facts.named.length / 4;
        kinds.add(move.kind);
        if (from.trail.length == 0 && move.actor() != null) {
            openers.add(move.kind);
        }
        if (seen.add(sighting.facts.print)) {
            states++;
            deepest = Math.max(deepest, trail.length);
            int branches = machine.branchesTaken();
            check(trail);
            note(sighting, from.facts, machine.branchesTaken() > branches);
        }
        return sighting;
    }

    private void check(Trail trail) {
        if ((trail.broken = brokenAmong(brief.invariants, trail)) != null) {
            throw new Found(trail);
        }
        trail.broken = brokenAmong(brief.bookkeeping, trail);
        if (trail.broken != null && suspects.size() < archive.capacity && (trail.before == null || trail.before.broken == null)) {
            suspects.add(trail);
        }
    }

    String brokenAmong(List<String> invariants, Trail trail) {
        for (String invariant : invariants) {
            try {
                if (!machine.holds(invariant, trail.move.state)) {
                    return invariant;
                }
            } catch (Datum.NoValue error) {
                faulty = faulty == null ? trail : faulty;
            }
        }
        return null;
    }

    private void note(Sighting sighting, Facts before, boolean isNewPath) {
        Facts facts = sighting.facts;
        long[] old = before == null ? null : before.nameless;
        boolean isFirst = noteChanges(sighting, old) | isNewPath;
        boolean isSecond = frontier.note(sighting.trail, facts, before);
        long[] oldNamed = before == null ? null : before.named;
        boolean isThird = Facts.note(facts.nameless, old, pairs, false) + Facts.note(facts.named, oldNamed, pairs, true) > 0;
        sighting.tier = isFirst ? 0 : isSecond ? 1 : isThird ? 2 : TIERS;
        if (sighting.tier < TIERS) {
            heap.pack(sighting.trail);
            archive.keep(archive.unexpanded.get(sighting.tier), sighting.trail);
        }
        if (isNewPath || (!isFirst && sighting.tier < TIERS)) {
            archive.keep(archive.kept.get(Math.max(1, sighting.tier)), sighting.trail);
        }
    }

    /** Whether this is the shortest way yet for its kind of step to begin or to end some fact. */
    private boolean noteChanges(Sighting sighting, long[] before) {
        long[] after = sighting.facts.nameless;
        long kind = sighting.trail.move.kind.id;
        boolean isShortest = false;
        for (long fact : after) {
            isShortest |= (before == null || Arrays.binarySearch(before, fact) < 0) && archive.isShortest(Datum.mix(kind, fact), sighting.trail);
        }
        for (int i = 0; before != null && i < before.length; i++) {
            isShortest |= Arrays.binarySearch(after, before[i]) < 0 && archive.isShortest(Datum.mix(~kind, before[i]), sighting.trail);
        }
        return isShortest;
    }

    /** Forgets about half of the trails that it holds. */
    void shed() {
        archive.shed();
        frontier.shed();
        archive.trim(suspects);
    }
}
