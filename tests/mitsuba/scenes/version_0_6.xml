<scene version="0.6.0">
  <integrator type="path"><integer name="maxDepth" value="8"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="28"/>
    <string name="fovAxis" value="smaller"/>
    <transform name="toWorld">
      <lookat origin="1, 2, 8" target="0, 0, 0" up="0.1, 1, 0"/>
    </transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/>
      <integer name="height" value="32"/>
      <boolean name="sampleBorder" value="true"/>
      <rfilter type="box"/>
    </film>
  </sensor>
  <emitter type="constant"><rgb name="radiance" value="0.5"/></emitter>
  <shape type="sphere">
    <point name="center" value="3 5 3"/>
    <float name="radius" value="1.5"/>
    <emitter type="area"><rgb name="radiance" value="10"/></emitter>
  </shape>
  <shape type="rectangle">
    <transform name="toWorld"><scale value="4"/><translate value="0 0 -2"/></transform>
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
        <float name="uscale" value="2"/>
        <float name="vscale" value="1.5"/>
      </texture>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="-1.2 0 0"/>
    <float name="radius" value="1"/>
    <bsdf type="dielectric">
      <string name="intIOR" value="water"/>
      <string name="extIOR" value="air"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.2 0 0"/>
    <float name="radius" value="1"/>
    <bsdf type="conductor">
      <string name="material" value="none"/>
      <rgb name="specularReflectance" value="0.9 0.5 0.2"/>
    </bsdf>
  </shape>
</scene>
