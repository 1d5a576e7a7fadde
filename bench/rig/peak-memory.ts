import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const SAMPLE_INTERVAL_MS = 250;

/** The most resident memory that a process has held, in millions of bytes. */
export class PeakMemory implements Disposable {
  private readonly statusFile: string;
  private readonly sampler: NodeJS.Timeout | undefined;
  private sampledKib = 0;

  constructor(pid: number) {
    this.statusFile = `/proc/${pid}/status`;
    if (existsSync(this.statusFile)) return;
    // Without the kernel's own high-water mark, a short peak between two samples goes unseen.
    this.sampler = setInterval(() => {
      execFile('ps', ['-o', 'rss=', '-p', String(pid)], (_error, output) => {
        this.sampledKib = Math.max(this.sampledKib, Number(output));
      });
    }, SAMPLE_INTERVAL_MS);
  }

  get megabytes(): number {
    const kib = this.sampler
      ? this.sampledKib
      : Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(this.statusFile, 'utf8'))?.[1]);
    return (kib * 1024) / 1e6;
  }

  [Symbol.dispose](): void {
    clearInterval(this.sampler);
  }
}
