// Runs one command at a time in a worker. Stopping ends the worker, and the next command gets another.
export class Runner {
  constructor({ worker, wasm, library }) {
    this.address = URL.createObjectURL(new Blob([worker], { type: "text/javascript" }));
    this.machine = { wasm, library };
  }

  // Resolves to the status and the files written, or to null if it is stopped.
  run(words, files, print) {
    const machine = this.worker ? {} : this.machine;
    this.worker ??= new Worker(this.address);
    return new Promise((resolve) => {
      this.finish = (outcome) => {
        this.finish = null;
        resolve(outcome);
      };
      this.worker.onmessage = ({ data }) =>
        data.outcome ? this.finish(data.outcome) : print(data.text);
      this.worker.onerror = ({ message }) => {
        print(`The browser ended the command: ${message}\n`);
        this.stop();
      };
      this.worker.postMessage({ ...machine, words, files });
    });
  }

  stop() {
    if (!this.finish) return;
    this.worker.onmessage = null;
    this.worker.terminate();
    this.worker = null;
    this.finish(null);
  }
}
