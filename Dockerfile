FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/intentloom && /opt/intentloom/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 intentloom && install -d -o intentloom /data /models /backups
COPY --from=build /opt/intentloom /opt/intentloom
ENV PATH=/opt/intentloom/bin:$PATH INTENTLOOM_DATA_DIR=/data INTENTLOOM_MODEL_DIR=/models PYTHONUNBUFFERED=1
USER intentloom
WORKDIR /home/intentloom
EXPOSE 8000
CMD ["intentloom", "serve", "--host", "0.0.0.0"]
