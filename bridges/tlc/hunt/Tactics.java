import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;

/** The ways to search one ground. Each does a little at a time, and all share what is kept. */
final class Tactics {
    static final int BREADTH = 32;
    private static final int MOST_QUEUED = 20_000;
    /** How many states a dive expands, and how many steps a pursuit takes. */
    private static final int DIVE = 60;
    private static final int PURSUIT = 12;
    /** How much likelier a pursuit is to make a call that has just become possible. */
    private static final int FRESHNESS = 30;

    final class Tactic {
        final Ground ground = Tactics.this.ground;
        private final IntSupplier share;
        private final Runnable turn;
        /** The work that it has had, weighted. */
        long spent;

        Tactic(IntSupplier share, Runnable turn) {
            this.share = share;
            this.turn = turn;
        }

        /** Of the ground's work; 0 if it has nothing to do. */
        int share() {
            return shallow.isEmpty() && isComplete ? 0 : share.getAsInt();
        }

        void use() {
            ground.selection.isThorough = random.nextInt(8) == 0;
            turn.run();
        }
    }

    final List<Tactic> all;
    private final Ground ground;
    private final Splicer splicer;
    private final SplittableRandom random;
    private final Deque<Trail> shallow = new ArrayDeque<>();
    private final Prints reachedShallowly;
    /** Whether the breadth-first search has left nothing out. */
    private boolean isComplete = true;

    Tactics(Ground ground) {
        this.ground = ground;
        random = ground.random;
        reachedShallowly = new Prints(20, ground.heap::grants);
        shallow.addAll(ground.starts);
        splicer = new Splicer(ground);
        Expander expander = new Expander(ground, splicer);
        Racer racer = new Racer(ground);
        Weaver weaver = new Weaver(ground);
        all = List.of(
                new Tactic(() -> 8, () -> {
                    if (!expander.expand()) {
                        dive();
                    }
                }),
                new Tactic(() -> 1, this::dive),
                new Tactic(() -> weaver.applies() ? 10 : 20, splicer::splice),
                new Tactic(() -> 2, this::pursue),
                new Tactic(() -> racer.applies() ? 60 : 0, racer::race),
                new Tactic(() -> weaver.applies() ? 18 : 0, weaver::weave),
                new Tactic(() -> !shallow.isEmpty() && shallow.getFirst().length == 0 ? 40 : 1, this::expandShallowest));
    }

    void shed() {
        ground.shed();
        while (shallow.size() > room()) {
            shallow.removeLast();
            isComplete = false;
        }
    }

    private int room() {
        return Math.min(MOST_QUEUED, ground.archive.capacity);
    }

    /** Plain breadth first, so that nothing within a few steps is missed for want of being new. */
    private void expandShallowest() {
        if (shallow.isEmpty()) {
            splicer.splice();
            return;
        }
        Ground.Sighting from = ground.sight(shallow.removeFirst());
        ground.selection.isThorough = true;
        ground.selection.hasSampled = false;
        for (Machine.Move move : ground.movesFrom(from.trail, ground.selection.of(null, 4 * BREADTH))) {
            Ground.Sighting to = ground.follow(from, move);
            isComplete &= shallow.size() < room();
            if (shallow.size() < room() && reachedShallowly.add(to.facts.print)) {
                ground.heap.pack(to.trail);
                shallow.addLast(to.trail);
            }
        }
        isComplete &= !ground.selection.hasSampled;
    }

    private Set<Datum> someKinds() {
        double share = 0.1 + 0.4 * random.nextDouble();
        Set<Datum> kinds = splicer.routine().stream().map(move -> move.kind).collect(Collectors.toSet());
        ground.kinds.stream().filter(kind -> random.nextDouble() < share).forEach(kinds::add);
        return kinds;
    }

    /** With some kinds of step only, goes on from each state that has a fact which this dive has not seen. */
    private void dive() {
        Set<Datum> kinds = someKinds();
        Prints facts = new Prints(18);
        Ground.Sighting start = ground.sight(ground.somewhere());
        Facts.note(start.facts.named, null, facts, true);
        Prints states = new Prints(18);
        Deque<Ground.Sighting> open = new ArrayDeque<>(List.of(start));
        for (int count = 0; count < DIVE && !open.isEmpty(); count++) {
            Ground.Sighting from = open.removeFirst();
            for (Machine.Move move : ground.thinned(ground.movesFrom(from.trail, ground.selection.of(kinds, BREADTH / 2)))) {
                Ground.Sighting to = ground.follow(from, move);
                if (states.add(to.facts.print) && Facts.note(to.facts.named, from.facts.named, facts, true) > 0) {
                    if (to.tier < 2) {
                        open.addFirst(to);
                    } else {
                        open.addLast(to);
                    }
                }
            }
        }
    }

    /** Prefers the calls that the latest steps have made possible, since an attack is a chain of causes. */
    private void pursue() {
        Trail trail = random.nextInt(3) == 0 ? ground.any(ground.starts) : ground.somewhere();
        Set<Datum> kinds = random.nextBoolean() ? null : someKinds();
        Map<Long, Integer> since = new HashMap<>();
        Trail earlier = trail.length > 0 ? trail.before : trail;
        ground.movesFrom(earlier, ground.selection.of(kinds, BREADTH)).forEach(move -> since.put(move.call(), -2 * PURSUIT));
        Ground.Sighting at = ground.sight(trail);
        Set<Long> visited = new HashSet<>(List.of(at.facts.print, ground.sight(earlier).facts.print));
        for (int step = 0; step < PURSUIT; step++) {
            List<Machine.Move> moves = ground.movesFrom(at.trail, ground.selection.of(kinds, BREADTH));
            Map<Long, Integer> before = new HashMap<>(since);
            Map<Datum, Integer> alike = new HashMap<>();
            since.clear();
            for (Machine.Move move : moves) {
                since.put(move.call(), before.getOrDefault(move.call(), step));
                alike.merge(move.kind, 1, Integer::sum);
            }
            // A race with exponential times draws by weight, and gives the order in which to try.
            Map<Machine.Move, Double> turn = new HashMap<>();
            for (Machine.Move move : moves) {
                double weight = (1 + FRESHNESS / (1.0 + step - since.get(move.call()))) * ground.rarity(move.kind) / Math.sqrt(alike.get(move.kind));
                turn.put(move, -Math.log(random.nextDouble()) / weight);
            }
            moves.sort(Comparator.comparing(turn::get));
            moves = moves.subList(0, Math.min(moves.size(), 4));
            Ground.Sighting from = at;
            for (int i = 0; i < moves.size() && (at == from || since.get(moves.get(i).call()) == step); i++) {
                Ground.Sighting to = ground.follow(from, moves.get(i));
                at = (at == from || to.tier < Math.min(at.tier, 2)) && visited.add(to.facts.print) ? to : at;
            }
            if (at == from) {
                return;
            }
        }
    }
}
