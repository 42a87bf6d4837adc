// The parts of Promise that are built on then.
const all = async (values) => {
  const pending = [...values].map((value) => Promise.resolve(value));
  const collect = async () => {
    const results = [];
    for (const promise of pending) results.push(await promise);
    return results;
  };
  // The first rejection counts at once, wherever it stands.
  return new Promise((resolve, reject) => {
    for (const promise of pending) promise.catch(reject);
    collect().then(resolve, reject);
  });
};

const settle = (promise) =>
  Promise.resolve(promise).then(
    (value) => ({ status: "fulfilled", value }),
    (reason) => ({ status: "rejected", reason }),
  );

module.exports = {
  all,
  allSettled: (values) => all([...values].map(settle)),
  race: (values) => new Promise((resolve, reject) => [...values].map((v) => Promise.resolve(v).then(resolve, reject))),
  any: (values) =>
    new Promise((resolve, reject) => {
      all([...values].map((v) => Promise.resolve(v).then(resolve, () => {}))).then(() => reject(new AggregateError()));
    }),
  reject: (reason) => new Promise((_, reject) => reject(reason)),
  withResolvers() {
    const result = {};
    result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
    return result;
  },
  async finally(last) {
    try {
      return await this;
    } finally {
      await last?.();
    }
  },
};
