// The calls to the server. Each throws an Error whose message is fit to show.

const GONE = "the server does not answer; is signsight serve still running?";
const ATTEMPTS = 5;

async function request(path, options) {
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(path, options).catch(() => null);
    if (!response) throw new Error(GONE);
    if (response.ok) return response;
    if (response.status !== 503 || attempt === ATTEMPTS) {
      const failure = await response.json().catch(() => null);
      throw new Error(failure?.error ?? `the server answered with status ${response.status}`);
    }
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

export const health = request("health").then((response) => response.json());

async function post(path, file) {
  const limit = (await health).max_upload_bytes;
  if (file.size > limit) throw new Error(`the file is larger than the limit of ${limit / 1e6} MB`);
  // A dropped folder fails here, where fetch would make it look like a server that is gone.
  const content = await file.arrayBuffer().catch(() => null);
  if (!content) throw new Error("the file cannot be opened; if it is a folder, choose the pictures in it");
  const body = new FormData();
  body.append("file", new Blob([content]));
  return (await request(path, { method: "POST", body })).json();
}

export const view = (file) => post("page/api/view", file);

export async function heatMap(sign) {
  const bytes = Uint8Array.from(atob(sign.seen.split(",")[1]), (letter) => letter.charCodeAt(0));
  return (await post("page/api/heat", new Blob([bytes]))).picture;
}

export async function sample(url) {
  return new File([await (await request(url)).blob()], url.split("/").pop());
}
