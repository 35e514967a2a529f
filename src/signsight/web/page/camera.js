// The camera's picture in a video element, and single frames of it.

const REASONS = {
  NotAllowedError: "the camera is blocked; allow it in the browser's settings for this page",
  NotFoundError: "this device has no camera",
  NotReadableError: "the camera does not start; another program may be using it",
};

export async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Error("browsers allow the camera only on localhost or over HTTPS; take a photo and choose it");
  }
  try {
    const video = { facingMode: "environment", width: { ideal: 1280 } };
    return await navigator.mediaDevices.getUserMedia({ video });
  } catch (error) {
    throw new Error(REASONS[error.name] ?? `the camera does not start: ${error.message}`);
  }
}

// Null while the camera has no picture yet.
export function grab(video) {
  if (video.readyState < video.HAVE_CURRENT_DATA) return null;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.9));
}
