"""Write the detector baseline, YOLO26n at 800x1376, as yolo26n.onnx. Its weights are random."""

from ultralytics import YOLO

if __name__ == "__main__":
    YOLO("yolo26n.yaml").export(format="onnx", imgsz=(800, 1376), simplify=False, device="cpu")
