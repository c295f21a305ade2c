export class Refusal extends Error {
  constructor(message, option, status) {
    super(message);
    Object.assign(this, { option, status });
  }
}

/** The server's answer as JSON or a document. Not fetch, which cannot tell an upload's progress. */
export function ask(method, address, { body, signal, onUpload, type = "json" } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open(method, address);
    request.responseType = type;
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onload = () => {
      const { status, response } = request;
      if (status === 200 && response) return resolve(response);
      const general =
        status === 413
          ? "The files are larger than this server accepts. Send fewer or smaller ones."
          : `The server answered with HTTP status ${status}. Try again, or tell its operator.`;
      reject(new Refusal(response?.message ?? general, response?.option, status));
    };
    request.onerror = () =>
      reject(new Refusal("The server cannot be reached. Check your connection, and try again."));
    request.onabort = () => reject(signal.reason);
    request.onloadend = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    request.send(body);
  });
}

/** Why no job can start just now, if that is so. */
export async function obstacle(signal) {
  const { reason } = await ask("GET", "health", { signal }).catch(() => ({}));
  return reason;
}
