import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** Runs honest routines where they were not meant to run: a few at once, each broken off, resumed, or with a step changed. */
final class Weaver {
    private static final int STEPS = 40;
    private static final int TRIES = 12;
    /** Two places in the set-ups are one if so many calls from there on are the same. */
    private static final int OUTLOOK = 6;

    /** A routine under way. */
    private final class Strand {
        final List<Machine.Move> moves;
        final Mimic mimic = new Mimic(ground);
        int done;

        Strand(List<Machine.Move> moves) {
            this.moves = moves;
        }

        boolean isOver() {
            return done == moves.size();
        }

        /** Null if its next step cannot be taken there. `mischief` is how likely it is to be changed. */
        Machine.Move next(Trail from, double mischief) {
            Machine.Move move = random.nextDouble() < mischief ? mimic.varied(from, moves.get(done)) : null;
            move = move != null ? move : mimic.nearest(from, moves.get(done));
            done += move == null ? 0 : 1;
            return move;
        }
    }

    /** One behaviour, with habits of its own. */
    private final class Weave {
        final double restlessness = 0.05 + 0.25 * random.nextDouble();
        final double mischief = random.nextBoolean() ? 0.02 : 0.1;
        final List<Strand> paused = new ArrayList<>();
        Ground.Sighting at = ground.sight(random.nextBoolean() ? ground.any(ground.starts) : ground.somewhere());
        Strand strand = random.nextBoolean() ? after(at.trail.move) : null;

        /** False if it has found no way on. */
        boolean step() {
            boolean isLive = strand != null && !strand.isOver();
            boolean goesOn = isLive && random.nextDouble() > restlessness;
            Machine.Move move = goesOn ? strand.next(at.trail, mischief) : null;
            if (move == null && goesOn && random.nextBoolean()) {
                strand.done++;
                return true;
            }
            if (move == null && isLive) {
                paused.add(strand);
            }
            for (int tries = 0; move == null && tries < TRIES; tries++) {
                int choice = random.nextInt(10);
                move = choice < 2 && !paused.isEmpty() ? resumed() : choice < 5 && !ground.kinds.isEmpty() ? improvised() : begun();
            }
            at = move == null ? at : ground.follow(at, move);
            return move != null;
        }

        Machine.Move resumed() {
            strand = paused.get(Math.max(random.nextInt(paused.size()), random.nextInt(paused.size())));
            Machine.Move move = strand.next(at.trail, 0);
            paused.removeIf(each -> move != null && each == strand);
            return move;
        }

        Machine.Move improvised() {
            Datum kind = rareAmong(new ArrayList<>(ground.kinds));
            List<Machine.Move> moves = ground.movesFrom(at.trail, ground.selection.of(Set.of(kind), Tactics.BREADTH));
            Machine.Move move = moves.isEmpty() ? null : ground.any(moves);
            strand = move == null ? null : after(move);
            return move;
        }

        Machine.Move begun() {
            strand = new Strand(ground.any(routines.get(rareAmong(new ArrayList<>(routines.keySet())))));
            return strand.next(at.trail, mischief);
        }
    }

    private final Ground ground;
    private final SplittableRandom random;
    /** The rest of a set-up from each of its places, by the kind of step that is there. */
    private final Map<Datum, List<List<Machine.Move>>> routines = new LinkedHashMap<>();

    Weaver(Ground ground) {
        this.ground = ground;
        random = ground.random;
        Set<Long> known = new HashSet<>();
        for (List<Machine.Move> script : ground.scripts) {
            for (int from = 0; from < script.size(); from++) {
                List<Machine.Move> rest = script.subList(from, script.size());
                if (known.add(rest.stream().limit(OUTLOOK).mapToLong(Machine.Move::call).reduce(0, Datum::mix))) {
                    routines.computeIfAbsent(rest.get(0).kind, kind -> new ArrayList<>()).add(rest);
                }
            }
        }
    }

    boolean applies() {
        return !routines.isEmpty();
    }

    void weave() {
        Weave weave = new Weave();
        for (int step = 0; step < STEPS; step++) {
            if (!weave.step()) {
                return;
            }
        }
    }

    /** A step that is always possible would otherwise be most of what is taken. */
    private Datum rareAmong(List<Datum> kinds) {
        while (true) {
            Datum kind = ground.any(kinds);
            if (random.nextDouble() < 0.15 + ground.rarity(kind)) {
                return kind;
            }
        }
    }

    /** What some set-up does after such a step, for the objects of this one. Null if none has its kind. */
    private Strand after(Machine.Move move) {
        if (!routines.containsKey(move.kind)) {
            return null;
        }
        Strand strand = new Strand(ground.any(routines.get(move.kind)));
        strand.mimic.adopt(strand.moves.get(strand.done++), move);
        return strand;
    }
}
