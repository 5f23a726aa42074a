// The Java side of the benchmark: the workloads of the C++ files, on the JDK's classes and Netty's.
//
// Arguments: a peer and a workload. It warms up, then answers each line of input with one
// measurement. One process serves one workload, so that the compiler specialises for it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import com.sun.management.OperatingSystemMXBean;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

public class Peers {
    static final long SECOND = 1_000_000_000L;
    static final long HOUR = 3600 * SECOND;
    static final int WORK = 1_000_000;

    record Item(long value, long deadline) implements Delayed {
        public long getDelay(TimeUnit unit) {
            return unit.convert(deadline - System.nanoTime(), NANOSECONDS);
        }

        public int compareTo(Delayed other) {
            return Long.compare(deadline, ((Item) other).deadline);
        }
    }

    static final class Random {
        long state;

        Random(long seed) { state = seed; }

        long below(long limit) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            return (state >>> 32) * limit >>> 32;
        }
    }

    interface Action { void run() throws Exception; }
    interface Numbered { void run(int number) throws Exception; }
    interface Renew { void run(int index, long delay); }

    static String timed(long count, Action action) throws Exception {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long cpu = system.getProcessCpuTime();
        long start = System.nanoTime();
        action.run();
        double wall = System.nanoTime() - start;
        return "{\"ns\": " + wall / count + ", \"cpu\": "
            + (double) (system.getProcessCpuTime() - cpu) / count + "}";
    }

    static void onThreads(int count, Numbered body) throws Exception {
        var tasks = new FutureTask<?>[count];
        for (int i = 0; i < count; ++i) {
            int number = i;
            tasks[i] = new FutureTask<>(() -> { body.run(number); return null; });
            new Thread(tasks[i]).start();
        }
        for (var task : tasks) task.get();
    }

    static String fillThenDrain(String name, int size) throws Exception {
        var queue = new DelayQueue<Item>();
        var random = new Random(0);
        java.util.function.IntToLongFunction shape = switch (name) {
            case "random", "far-first" -> i -> random.below(SECOND);
            case "ascending" -> i -> i;
            case "descending" -> i -> SECOND - i;
            case "equal" -> i -> SECOND;
            case "clustered" -> i -> random.below(16) * (SECOND / 16) + random.below(1000);
            default -> throw new IllegalArgumentException(name);
        };
        if (name.equals("far-first")) queue.put(new Item(0, System.nanoTime() + HOUR));
        Action round = () -> {
            for (int i = 0; i < size; ++i) queue.put(new Item(i, shape.applyAsLong(i)));
            for (int i = 0; i < size; ++i) queue.take();
        };
        round.run();
        int rounds = Math.max(1, WORK / size);
        return timed((long) rounds * size, () -> { for (int i = 0; i < rounds; ++i) round.run(); });
    }

    static String hold(int size) throws Exception {
        var queue = new DelayQueue<Item>();
        var random = new Random(0);
        for (int i = 0; i < size; ++i) queue.put(new Item(i, random.below(size * 100L)));
        Numbered hold = steps -> {
            for (int i = 0; i < steps; ++i)
                queue.put(new Item(i, queue.take().deadline + random.below(size * 100L)));
        };
        hold.run(size);
        return timed(WORK, () -> hold.run(WORK));
    }

    static String onePending() throws Exception {
        var queue = new DelayQueue<Item>();
        return timed(WORK, () -> {
            for (int i = 0; i < WORK; ++i) {
                queue.put(new Item(i, System.nanoTime()));
                queue.take();
            }
        });
    }

    static double percentile(long[] samples, double share) {
        Arrays.sort(samples);
        return samples[(int) (share * samples.length)] / 1e3;
    }

    static volatile long sink;

    // The shift keeps the compiler from folding steps together.
    static long work(long state, long steps) {
        for (long i = 0; i < steps; ++i) state = (state ^ state >>> 32) * 6364136223846793005L + 1;
        return state;
    }

    static long stepsFor(long duration) {
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 50; ++i) {
            long before = System.nanoTime();
            sink = work(before, 100_000);
            fastest = Math.min(fastest, System.nanoTime() - before);
        }
        return 100_000 * duration / fastest;
    }

    static String pipeline(int pairs, int workTime) throws Exception {
        var queue = new DelayQueue<Item>();
        int share = (workTime > 0 ? 200_000_000 / (workTime + 300) : WORK) / pairs;
        long steps = stepsFor(workTime);
        var offers = new long[share * pairs];
        String figures = timed(offers.length, () -> onThreads(2 * pairs, thread -> {
            var random = new Random(thread);
            long state = thread;
            for (int i = 0; i < share; ++i) {
                if (thread % 2 == 0) {
                    long now = System.nanoTime();
                    queue.put(new Item(i, now + random.below(SECOND / 1000)));
                    if (workTime > 0) offers[thread / 2 * share + i] = System.nanoTime() - now;
                } else {
                    queue.take();
                }
                state = work(state, steps);
            }
            sink = state;
        }));
        return figures.replace("}", ", \"p999\": " + percentile(offers, 0.999) + "}");
    }

    // It counts the CPU time of the threads that offer and take, and not the collector's.
    static String paced(String peer, int rate, int consumers) throws Exception {
        long period = SECOND / 100;
        var late = new long[40 * (rate / 100)];
        var noted = new AtomicInteger();
        var cpu = new AtomicLong();
        Runnable charge = () -> cpu.addAndGet(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime());
        LongConsumer note = deadline -> late[noted.getAndIncrement()] = System.nanoTime() - deadline;
        var queue = new DelayQueue<Item>();
        var wheel = peer.equals("Netty") ? new HashedWheelTimer(1, TimeUnit.MILLISECONDS) : null;
        var done = new CountDownLatch(1);
        long start = System.nanoTime();
        onThreads(wheel != null ? 1 : consumers + 1, thread -> {
            if (thread > 0) {
                for (Item item; (item = queue.take()).value >= 0;) note.accept(item.deadline);
            } else {
                var random = new Random(0);
                for (int batch = 0; batch < 40; ++batch) {
                    LockSupport.parkNanos(start + batch * period - System.nanoTime());
                    for (int i = 0; i < rate / 100; ++i) {
                        long deadline = start + (batch + 2) * period + random.below(period);
                        if (wheel == null) queue.put(new Item(0, deadline));
                        else wheel.newTimeout(t -> note.accept(deadline), deadline - System.nanoTime(), NANOSECONDS);
                    }
                }
                for (int i = 0; i < consumers; ++i) queue.put(new Item(-1, start + 42 * period));
                if (wheel != null) {
                    wheel.newTimeout(t -> { charge.run(); done.countDown(); }, 32, TimeUnit.MILLISECONDS);
                    done.await();
                    wheel.stop();
                }
            }
            charge.run();
        });
        return "{\"cpu\": " + (double) cpu.get() / late.length + ", \"median\": " + percentile(late, 0.5)
            + ", \"p99\": " + percentile(late, 0.99) + "}";
    }

    static String constantDelay(int size) throws Exception {
        var queue = new DelayQueue<Item>();
        for (int i = 0; i < size; ++i) queue.put(new Item(i, i));
        Numbered replace = steps -> {
            for (int i = 0; i < steps; ++i) queue.put(new Item(i, queue.take().deadline + size));
        };
        replace.run(size);
        return timed(WORK, () -> replace.run(WORK));
    }

    static String lateness(int consumers, boolean busy) throws Exception {
        var queue = new DelayQueue<Item>();
        var stop = new AtomicBoolean(!busy);
        var producer = new Thread(() -> {
            var random = new Random(0);
            long later = System.nanoTime() + HOUR;
            while (!stop.get()) queue.put(new Item(0, later + random.below(SECOND)));
        });
        producer.start();
        var late = new long[400];
        long first = System.nanoTime() + 5_000_000;
        for (int i = 0; i < late.length; ++i) queue.put(new Item(i, first + i * 1_000_000L));
        onThreads(consumers, thread -> {
            for (int i = 0; i < late.length / consumers; ++i) {
                Item item = queue.take();
                late[(int) item.value] = System.nanoTime() - item.deadline;
            }
        });
        stop.set(true);
        producer.join();
        return "{\"median\": " + percentile(late, 0.5) + ", \"p99\": " + percentile(late, 0.99) + "}";
    }

    static ScheduledExecutorService executor(String peer) {
        if (peer.equals("ForkJoinPool")) return (ScheduledExecutorService) new ForkJoinPool(1);
        var executor = new ScheduledThreadPoolExecutor(1);
        executor.setRemoveOnCancelPolicy(true);
        return executor;
    }

    static String cancelAndAdd(int size, Renew renew) throws Exception {
        var random = new Random(0);
        Numbered step = i -> renew.run(i, HOUR + random.below(30_000_000) * 1000);
        Action churn = () -> { for (int i = 0; i < WORK; ++i) step.run((int) random.below(size)); };
        for (int i = 0; i < size; ++i) step.run(i);
        churn.run();
        return timed(WORK, churn);
    }

    static String cancel(String peer, int size) throws Exception {
        if (peer.equals("Netty")) {
            var timer = new HashedWheelTimer();
            var timeouts = new Timeout[size];
            String figures = cancelAndAdd(size, (i, delay) -> {
                if (timeouts[i] != null) timeouts[i].cancel();
                timeouts[i] = timer.newTimeout(timeout -> {}, delay, NANOSECONDS);
            });
            timer.stop();
            return figures;
        }
        var executor = executor(peer);
        var futures = new Future<?>[size];
        String figures = cancelAndAdd(size, (i, delay) -> {
            if (futures[i] != null) futures[i].cancel(false);
            futures[i] = executor.schedule(() -> {}, delay, NANOSECONDS);
        });
        executor.shutdownNow();
        executor.awaitTermination(1, TimeUnit.MINUTES);
        return figures;
    }

    static String scheduleAndRun(String peer) throws Exception {
        var executor = executor(peer);
        var random = new Random(0);
        var done = new CountDownLatch(1);
        int[] left = {WORK / 2};
        Runnable task = () -> { if (--left[0] == 0) done.countDown(); };
        String figures = timed(WORK / 2, () -> {
            for (int i = 0; i < WORK / 2; ++i)
                executor.schedule(task, random.below(1_000_000), NANOSECONDS);
            done.await();
        });
        executor.shutdownNow();
        return figures;
    }

    static String measure(String peer, String workload, int number, int second) throws Exception {
        System.gc();
        return switch (workload) {
            case "hold" -> hold(number);
            case "one" -> onePending();
            case "pipeline" -> pipeline(number, second);
            case "paced" -> paced(peer, number, second);
            case "constant" -> constantDelay(number);
            case "lateness" -> lateness(number, false);
            case "busy" -> lateness(1, true);
            case "cancel" -> cancel(peer, number);
            case "run" -> scheduleAndRun(peer);
            default -> fillThenDrain(workload, number);
        };
    }

    public static void main(String[] arguments) throws Exception {
        String peer = arguments[0];
        int number = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 0;
        if (peer.equals("ForkJoinPool") && Runtime.version().feature() < 25) return;
        int second = arguments.length > 3 ? Integer.parseInt(arguments[3]) : 0;
        // These make too few calls to get themselves compiled.
        if (arguments[1].equals("lateness")) pipeline(1, 0);
        if (arguments[1].equals("paced")) paced(peer, 500_000, second);
        for (long end = System.nanoTime() + SECOND / 2; System.nanoTime() < end;)
            measure(peer, arguments[1], number, second);
        var input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) System.out.println(measure(peer, arguments[1], number, second));
    }
}
